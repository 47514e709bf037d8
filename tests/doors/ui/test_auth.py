"""Who is let in, tried on a `memokeep ui` that each test starts."""

from urllib.parse import urlsplit

import httpx2
import pytest

from support.http_server import running


@pytest.fixture
def http():
    with httpx2.Client(trust_env=False, timeout=60) as client:
        yield client


def test_only_this_runs_token_host_and_origin_are_admitted(person, http):
    memo = person.add("Staging uses port 6543")
    with running(person, "ui", "--no-open") as (_, earlier):
        pass
    with running(person, "ui", "--no-open") as (_, url):
        address = urlsplit(url)
        assert address.hostname == "127.0.0.1"
        strangers = [
            ("", {}),
            ("token=é", {}),
            (urlsplit(earlier).query, {}),
            (address.query, {"Host": f"example.test:{address.port}"}),
            (address.query, {"Origin": "http://example.test"}),
            (address.query, {"Origin": f"http://127.0.0.1:{address.port - 1}"}),
            (address.query, {"Origin": "null"}),
        ]
        for query, headers in strangers:
            for method, path in (("GET", "/"), ("GET", "/static/page.js"), ("POST", "/do/forget")):
                target = address._replace(path=path, query=f"{query}&id={memo}").geturl()
                reply = http.request(method, target, headers=headers)
                assert (reply.status_code, "6543" in reply.text) == (403, False)
        by_link = address._replace(path="/do/forget", query=f"{address.query}&id={memo}")
        assert http.get(by_link.geturl()).status_code == 405
        assert "Staging uses port 6543" in http.get(url).text
    with pytest.raises(httpx2.ConnectError):
        http.get(url)


def test_odd_addresses_get_a_page_and_never_a_crash(person, http):
    other = person.add("Kept apart", "--namespace", "work")
    with running(person, "ui", "--no-open") as (_, url):
        origin, _, token = url.partition("/?")
        for asked, status in {
            "/nowhere?": 404,
            f"/memo/{other}?": 404,
            "/memo/%00?": 404,
            "/?project=gone&": 404,
            "/?date=someday&": 422,
            f"/?q={'a ' * 5000}&": 200,
            "/?q=%22%00%ff*+NEAR(&skip=-1&type=x&origin=y&": 200,
            "/timeline?skip=999999999&": 200,
            "/graph?start=%00&project=all&": 200,
            "/review?project=all&": 200,
            "/brief?project=all&": 200,
        }.items():
            reply = http.get(f"{origin}{asked}{token}")
            assert (asked[:40], reply.status_code) == (asked[:40], status)
            assert "Kept apart" not in reply.text
