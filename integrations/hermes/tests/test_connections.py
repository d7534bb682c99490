"""Kept connections to a console on loopback, against a server that sends exactly the bytes given."""

import importlib
import os
import socketserver
import threading

from plugin_case import PluginCase
from stand_in_hermes import PACKAGE

PLAIN = b'HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\n{"id":"a"}'
KEPT = PLAIN.replace(b"OK\r\n", b"OK\r\nConnection: keep-alive\r\n")
CHUNKED = b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n{"id\r\n6;x\r\n":"b"}\r\n0\r\n\r\n'
CLOSE = None


class Scripted(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.connections += 1
        while line := self.rfile.readline():
            if line != b"\r\n":
                continue
            self.wfile.write(self.server.script.pop(0))
            if self.server.script[:1] == [CLOSE]:
                self.server.script.pop(0)
                return


class Connections(PluginCase):
    def serve(self, *script):
        self.server = self.enterContext(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Scripted))
        self.server.daemon_threads, self.server.block_on_close = True, False
        self.server.script, self.server.connections = list(script), 0
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(self.server.shutdown)
        self.write_settings(url=f"http://127.0.0.1:{self.server.server_address[1]}", token="t")
        self.module = importlib.import_module(f"{PACKAGE}.client")
        self.client = self.module.Client(self.folder)
        return lambda timeout=20: self.client.request("GET", "/x", timeout=timeout).text("id")

    def test_one_connection_carries_plain_and_chunked_answers(self):
        ask = self.serve(KEPT, CHUNKED, KEPT, PLAIN)
        self.assertEqual([ask(), ask(), ask(), ask(), self.server.connections], ["a", "b", "a", "a", 1])

    def test_a_connection_that_the_console_closed_is_replaced(self):
        ask = self.serve(PLAIN, CLOSE, CHUNKED)
        self.assertEqual([ask(), ask(), self.server.connections], ["a", "b", 2])

    def test_only_a_whole_answer_counts_as_there(self):
        ask = self.serve(PLAIN, PLAIN, PLAIN[:-1])
        ask()
        whole = self.client.start("GET", "/x", timeout=20)
        self.assertTrue(whole.is_answered(20))
        self.assertEqual(self.module.reply_to(whole).text("id"), "a")
        partial = self.client.start("GET", "/x", timeout=0.1)
        self.assertFalse(partial.is_answered(20))
        self.assertRaises(self.module.UnreachableError, self.module.reply_to, partial)

    def test_a_request_too_large_for_one_write_arrives_whole(self):
        ask = self.serve(PLAIN, CHUNKED)
        ask()
        # The server answers at each empty line, and so only at this one's end.
        exchange = self.client.connect()("POST", "/x", {"Long": "x" * 20_000_000}, b"", 20)
        self.assertFalse(exchange.is_answered(20))
        self.assertEqual([self.module.reply_to(exchange).text("id"), self.server.connections], ["b", 1])

    def test_a_head_sent_ahead_gets_its_body_also_after_the_console_closed_the_line(self):
        # The server answers at each empty line, of which such a request has two.
        for script, connections in (((KEPT, b"", KEPT), 1), ((KEPT, CLOSE, b"", KEPT), 2)):
            self.serve(*script)()
            self.client.post_ahead("/x", "key")
            reply = self.client.request("POST", "/x", {"a": 1}, timeout=20, key="key")
            self.assertEqual([reply.text("id"), self.server.connections], ["a", connections])

    def test_an_abandoned_head_takes_its_connection_with_it(self):
        ask = self.serve(KEPT, KEPT, KEPT)
        ask()
        self.client.post_ahead("/x", "key")
        self.client.abandon("key")
        self.assertEqual([ask(), self.server.connections], ["a", 2])

    def test_a_broken_answer_is_no_answer(self):
        for broken in (b"", PLAIN[:-1], KEPT[:-1], CHUNKED[:-5], b"SSH-2.0\r\n\r\n"):
            ask = self.serve(broken, CLOSE)
            with self.subTest(broken), self.assertRaises(self.module.UnreachableError):
                ask()

    def test_a_connection_that_timed_out_is_not_used_again(self):
        ask = self.serve(b"", CHUNKED)
        with self.assertRaises(self.module.UnreachableError):
            ask(timeout=0.2)
        self.until(lambda: len(self.server.script) == 1)
        self.assertEqual([ask(), self.server.connections], ["b", 2])

    def test_a_forked_child_has_its_own_connection(self):
        ask = self.serve(PLAIN, CHUNKED, PLAIN)
        ask()
        if (child := os.fork()) == 0:
            try:
                ask()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        self.assertEqual([ask(), self.server.connections], ["a", 2])
