// Extracts the files listed on standard input three times, and prints the best time in seconds.
var paths = Console.In.ReadToEnd().Split('\n', StringSplitOptions.RemoveEmptyEntries);
var best = Enumerable.Range(0, 3).Min(_ =>
{
    var clock = System.Diagnostics.Stopwatch.StartNew();
    Array.ForEach(paths, path => Sieva.Loader.Extract(path));
    return clock.Elapsed.TotalSeconds;
});
Console.WriteLine(best.ToString(System.Globalization.CultureInfo.InvariantCulture));
