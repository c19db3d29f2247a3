//! A response, written by blocking code.

use std::io::{self, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, Receiver, Sender};

use crate::problem::Problem;

/// A response up to this size goes out whole, with its length. A longer one streams in pieces of this size.
const PIECE: usize = 128 << 10;
/// A client that reads nothing for this long loses its response, so that it cannot hold a worker for ever.
const SLOWEST_READER: Duration = Duration::from_secs(60);

enum Message {
    Whole(Response),
    Head(Response<()>),
    Piece(Bytes),
    /// Without this, the stream was cut short, and the connection is dropped to say so.
    End,
}

pub(crate) struct Reply {
    /// These two count only until the first piece has gone.
    pub status: StatusCode,
    pub media_type: &'static str,
    buffer: Vec<u8>,
    is_streaming: bool,
    sender: Sender<Message>,
    runtime: Handle,
}

impl Reply {
    /// The writing end, and the response that it will make.
    pub(crate) fn channel() -> (Self, impl Future<Output = Response>) {
        let (sender, receiver) = mpsc::channel(4);
        let (status, media_type, runtime) = (StatusCode::OK, "application/json", Handle::current());
        (Self { status, media_type, buffer: Vec::new(), is_streaming: false, sender, runtime }, response(receiver))
    }

    /// A test of whether the client has gone.
    pub(crate) fn abandoned(&self) -> impl Fn() -> bool + Send + Clone + use<> {
        let sender = self.sender.downgrade();
        move || sender.upgrade().is_none_or(|sender| sender.is_closed())
    }

    pub(crate) fn finish(mut self, result: Result<(), Problem>) {
        _ = match (result, self.is_streaming) {
            (Ok(()), false) => {
                let body = Body::from(std::mem::take(&mut self.buffer));
                self.send(Message::Whole(self.head().map(|()| body)))
            }
            (Ok(()), true) => self.send_piece().and_then(|()| self.send(Message::End)),
            (Err(problem), false) => self.send(Message::Whole(problem.into_response())),
            (Err(_), true) => Ok(()),
        };
    }

    fn head(&self) -> Response<()> {
        (self.status, [(header::CONTENT_TYPE, self.media_type)]).into_response().map(drop)
    }

    fn send_piece(&mut self) -> io::Result<()> {
        if !std::mem::replace(&mut self.is_streaming, true) {
            self.send(Message::Head(self.head()))?;
        }
        let piece = std::mem::take(&mut self.buffer);
        self.send(Message::Piece(piece.into()))
    }

    fn send(&self, message: Message) -> io::Result<()> {
        let sent = self.runtime.block_on(self.sender.send_timeout(message, SLOWEST_READER));
        sent.map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Write for Reply {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= PIECE {
            self.send_piece()?;
            self.buffer.reserve(2 * PIECE);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn response(mut receiver: Receiver<Message>) -> Response {
    let next_piece = |mut receiver: Receiver<Message>| async move {
        match receiver.recv().await {
            Some(Message::Piece(piece)) => Ok(Some((piece, receiver))),
            Some(Message::End) => Ok(None),
            _ => Err(io::Error::from(io::ErrorKind::UnexpectedEof)),
        }
    };
    match receiver.recv().await {
        Some(Message::Whole(response)) => response,
        Some(Message::Head(head)) => {
            head.map(|()| Body::from_stream(futures_util::stream::try_unfold(receiver, next_piece)))
        }
        _ => Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "the request ended without an answer").into_response(),
    }
}
