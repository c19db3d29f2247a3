//! Points, rectangles and transformations (8.3).

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// Where this point is for text that runs in `direction`: how far along a line, and how far down the lines.
    pub fn in_frame(self, direction: Self) -> (f32, f32) {
        (self.dot(direction), self.x * direction.y - self.y * direction.x)
    }

    /// The inverse of [`in_frame`](Self::in_frame).
    pub fn from_frame(direction: Self, along: f32, down: f32) -> Self {
        Self { x: along * direction.x + down * direction.y, y: along * direction.y - down * direction.x }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub left: f32,
    pub bottom: f32,
    pub right: f32,
    pub top: f32,
}

impl Rect {
    pub const UNIT: Self = Self { left: 0.0, bottom: 0.0, right: 1.0, top: 1.0 };
    pub const EVERYWHERE: Self = Self { left: -1e9, bottom: -1e9, right: 1e9, top: 1e9 };

    /// From two opposite corners.
    pub fn new([x0, y0, x1, y1]: [f32; 4]) -> Self {
        Self { left: x0.min(x1), bottom: y0.min(y1), right: x0.max(x1), top: y0.max(y1) }
    }

    pub fn between(a: Point, b: Point) -> Self {
        Self::new([a.x, a.y, b.x, b.y])
    }

    pub fn width(self) -> f32 {
        (self.right - self.left).max(0.0)
    }

    pub fn height(self) -> f32 {
        (self.top - self.bottom).max(0.0)
    }

    pub fn area(self) -> f32 {
        self.width() * self.height()
    }

    pub fn contains(self, Point { x, y }: Point) -> bool {
        self.left <= x && x <= self.right && self.bottom <= y && y <= self.top
    }

    pub fn meets(self, other: Self) -> bool {
        self.left <= other.right && other.left <= self.right && self.bottom <= other.top && other.bottom <= self.top
    }

    pub fn intersection(self, other: Self) -> Self {
        let (left, bottom) = (self.left.max(other.left), self.bottom.max(other.bottom));
        Self { left, bottom, right: self.right.min(other.right), top: self.top.min(other.top) }
    }

    pub fn union(self, other: Self) -> Self {
        let (left, bottom) = (self.left.min(other.left), self.bottom.min(other.bottom));
        Self { left, bottom, right: self.right.max(other.right), top: self.top.max(other.top) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Self = Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    /// This transformation, and then `next`.
    #[inline]
    pub fn then(self, next: Self) -> Self {
        let ([a, b, c, d, e, f], [p, q, r, s, ..]) = (self.0, next.0);
        let origin = next.apply(e, f);
        Self([a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, origin.x, origin.y])
    }

    #[inline]
    pub fn apply(self, x: f32, y: f32) -> Point {
        let [a, b, c, d, e, f] = self.0;
        Point { x: a * x + c * y + e, y: b * x + d * y + f }
    }

    /// The same, with its origin moved to `(x, y)` of its own space.
    #[inline]
    pub fn moved(self, x: f32, y: f32) -> Self {
        let ([a, b, c, d, ..], origin) = (self.0, self.apply(x, y));
        Self([a, b, c, d, origin.x, origin.y])
    }

    /// Whether rectangles stay upright.
    pub fn is_rectilinear(self) -> bool {
        let [a, b, c, d, ..] = self.0;
        (b == 0.0 && c == 0.0) || (a == 0.0 && d == 0.0)
    }

    /// The upright rectangle around the image of `rect`.
    pub fn bounds(self, Rect { left, bottom, right, top }: Rect) -> Rect {
        let diagonal = Rect::between(self.apply(left, bottom), self.apply(right, top));
        diagonal.union(Rect::between(self.apply(left, top), self.apply(right, bottom)))
    }
}
