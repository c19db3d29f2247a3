"""What is particular to OpenSearch. A gateway in front of the real cluster adds TLS, a login and faults."""

import base64
import contextlib
import http.client
import http.server
import itertools
import json
import os
import queue
import re
import ssl
import subprocess
import threading

import trustme
from conftest import OPENSEARCH, SAMPLES, SIEVA, archive, sieva


def cluster(method, path, body=None, media_type="application/json"):
    with contextlib.closing(http.client.HTTPConnection(OPENSEARCH.removeprefix("http://"))) as connection:
        connection.request(method, path, body, {"content-type": media_type})
        response = connection.getresponse()
        return response.status, json.load(response)


@contextlib.contextmanager
def gateway(library, intercept, tls=None):
    """`intercept` gets the request, its body, and a function that passes a body on."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            media_type = self.headers.get("content-type", "application/json")
            status, answer = intercept(self, body, lambda body: cluster(self.command, self.path, body, media_type))
            data = json.dumps(answer).encode()
            self.send_response(status)
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_PUT = do_POST = answer

    direct = library.store
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        library.store = ["--opensearch", f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}/{library.name}"]
        try:
            yield library.store[1]
        finally:
            library.store = direct
            server.shutdown()


def ids(library):
    return {hit["_id"] for hit in cluster("GET", f"/{library.name}/_search?size=99&_source=false")[1]["hits"]["hits"]}


def test_ids_are_stable_and_deletions_leave_nothing(library):
    library.write({"a.txt": "one"})
    library.index()
    first = ids(library)
    library.write({"a.txt": "two"})
    library.index()
    assert ids(library) == first != set()
    (library.root / "a.txt").unlink()
    library.index()
    assert ids(library) == set()


def test_bulk_requests_are_bounded_split_and_repeated(library):
    sizes = []

    def busy(request, body, forward):
        if "_bulk" not in request.path:
            return forward(body)
        sizes.append(len(body))
        if len(sizes) == 1:
            return 429, {}
        if len(sizes) == 2:
            turned_away = {"index": {"status": 429, "error": {"type": "rejected_execution_exception"}}}
            return 200, {"items": [turned_away] * (body.count(b"\n") // 2)}
        return (413, {}) if len(body) > 3 << 20 else forward(body)

    library.write({f"{number}.txt": "marmalade " * 15_000 for number in range(10)})
    with gateway(library, busy):
        library.index()
    assert sizes[0] == sizes[1] == sizes[2] and 3 << 20 < max(sizes) <= 4 << 20
    assert len(library.hits("marmalade")) == 10 and "10 unchanged" in library.index()


def test_a_refused_item_is_reported_and_its_file_tried_again(library):
    library.write({"good.txt": "word", "bad.zip": archive({"1.txt": "word", "2.txt": "poison", "3.txt": "word"})})

    def spoil(request, body, forward):
        return forward(body.replace(b'"words":"poison', b'"unmapped":"poison'))

    with gateway(library, spoil):
        assert "bad.zip: strict_dynamic_mapping_exception" in library.index(code=1)
    library.write({"bad.zip": archive({"1.txt": "word"})})
    assert "1 updated, 0 removed, 1 unchanged" in library.index()
    assert library.found("word") == "bad.zip>1.txt good.txt"


def test_tls_is_verified_and_credentials_are_sent_but_never_shown(library, tmp_path):
    authority, tls, pem = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), tmp_path / "ca.pem"
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(pem)

    def login(request, body, forward):
        is_known = request.headers["authorization"] == "Basic " + base64.b64encode(b"ada:p@ss").decode()
        return forward(body) if is_known else (401, {})

    library.write({"a.txt": "word"})
    with gateway(library, login, tls) as url:
        assert "certificate" in library.index(code=1, SIEVA_OPENSEARCH_AUTH="ada:p@ss")
        library.index("--opensearch-ca", pem, SIEVA_OPENSEARCH_AUTH="ada:p@ss")
        search = ["search", "word", "--opensearch-ca", pem, "--opensearch"]
        assert "a.txt" in sieva(*search, url.replace("//", "//ada:p%40ss@")).stdout
        refusal = sieva(*search, url.replace("//", "//ada:hunter2@"), code=1).stderr
        assert "401" in refusal and "hunter2" not in refusal

        (example,) = re.findall(r"```bash\n(.*?)```", (SAMPLES.parent / "docs/search.md").read_text(), re.S)
        example = example.replace("https://search.example.org:9200/share", url).replace("user:password", "ada:p@ss")
        example = example.replace("/srv/share", str(SAMPLES))
        environment = os.environ | {"PATH": f"{os.path.dirname(SIEVA)}:{os.environ['PATH']}"}
        assert "report.pdf" in subprocess.check_output(
            ["bash", "-ec", example], cwd=tmp_path, env=environment, text=True
        )


def test_an_index_that_is_missing_or_another_programs_is_refused(library):
    assert "no such index" in sieva("search", "a", *library.store, code=1).stderr
    cluster("PUT", f"/{library.name}")
    assert "not sieva's" in library.index(code=1)


def test_a_failed_request_leaves_its_files_to_be_read_again(library):
    failures = [(500, {})]

    def fail_once(request, body, forward):
        return failures.pop() if "_bulk" in request.path and failures else forward(body)

    library.write({f"{number}.txt": "marmalade " * 15_000 for number in range(20)})
    with gateway(library, fail_once):
        assert "HTTP 500" in library.index("--jobs", 8, code=1)
    library.index()
    assert len(library.hits("marmalade type:txt")) == 20


def test_more_files_than_one_answer_holds_are_known(library):
    library.write({f"{number}": "" for number in range(5001)})
    library.index()
    assert "0 added, 0 updated, 0 removed, 5001 unchanged" in library.index()


def test_a_kill_at_any_request_loses_nothing(library):
    def write(word, members):
        library.write({"a.txt": f"common {word}", "b.zip": archive(dict.fromkeys(members, f"common {word}"))})

    class Killer:
        """Lets so many requests reach the cluster, and kills the indexer before it has the last one's answer."""

        def __init__(self, requests):
            self.requests, self.indexer = requests, queue.SimpleQueue()

        def __call__(self, request, body, forward):
            answer, self.requests = forward(body), self.requests - 1
            if self.requests == 0:
                self.indexer.get().kill()
            return answer

    write("first", ["1.txt", "2.txt", "3.txt"])
    library.index()
    # Each step comes twice, so that a run also meets what the same kill has left.
    for step in itertools.count(2):
        write(f"round{step}", ["1.txt", "2.txt"])
        killer = Killer(step // 2)
        with gateway(library, killer), library.start() as indexer:
            killer.indexer.put(indexer)
            indexer.wait()
        cluster("POST", f"/{library.name}/_refresh")
        assert library.found("common").startswith("a.txt b.zip>1.txt b.zip>2.txt")
        if indexer.returncode == 0:
            break
    assert library.found("common") == library.found(f"round{step}") == "a.txt b.zip>1.txt b.zip>2.txt"


def test_a_full_disk_stops_the_run_and_is_named(library):
    library.write({"a.txt": "word"})
    library.index()
    library.write({"b.txt": "word"})
    cluster("PUT", f"/{library.name}/_settings", json.dumps({"index.blocks.read_only_allow_delete": True}))
    assert "disk is full" in library.index(code=1)


def test_a_missing_shard_is_an_error_and_no_smaller_answer(library):
    library.write({"a.txt": "word"})
    library.index()
    mappings = cluster("GET", f"/{library.name}/_mapping")[1][library.name]["mappings"]
    analysis = cluster("GET", f"/{library.name}/_settings")[1][library.name]["settings"]["index"].get("analysis", {})
    cluster("DELETE", f"/{library.name}")
    # The one node may hold only one of two shards.
    settings = {"number_of_shards": 2, "routing.allocation.total_shards_per_node": 1, "analysis": analysis}
    assert (
        cluster("PUT", f"/{library.name}?timeout=2s", json.dumps({"settings": settings, "mappings": mappings}))[0]
        == 200
    )
    assert "503" in sieva("search", "word", *library.store, code=1).stderr
    cluster("DELETE", f"/{library.name}")
