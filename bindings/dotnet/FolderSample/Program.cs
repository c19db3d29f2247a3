// Lists the content and the properties of each file in a folder: dotnet run -- --folder PATH
using System.Net;
using System.Text;
using Sieva;

var app = WebApplication.Create(args);
var folder = app.Configuration["folder"] ?? ".";

app.MapGet("/", () =>
{
    var page = new StringBuilder("<!DOCTYPE html><meta charset=utf-8><title>Documents</title>");
    void Add(string element, object? text) =>
        page.Append('<').Append(element).Append('>').Append(WebUtility.HtmlEncode($"{text}")).Append("</").Append(element).Append('>');

    foreach (var document in Directory.GetFiles(folder).Order().AsParallel().AsOrdered().Select(path => Loader.Extract(path)))
    {
        Add("h2", $"{Path.GetFileName(document.Name)} ({document.Status})");
        foreach (var (name, value) in document.Properties.Concat(document.Custom))
        {
            Add("div", $"{name}: {(value is string[] list ? string.Join("; ", list) : value)}");
        }
        Add("pre", document.Text[..Math.Min(document.Text.Length, 2000)]);
    }
    return Results.Content(page.ToString(), "text/html", Encoding.UTF8);
});
app.Run();
