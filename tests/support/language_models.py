"""A stand-in for an OpenAI-compatible server."""

import json

from tests.support.servers import QuietHandler, serve


def serve_chat(answer):
    """`answer` gets the question's JSON and the instruction. It gives the reply, or a status to fail with."""
    return serve(_Chat, answer=answer, requests=[])


class _Chat(QuietHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "key": self.headers.get("Authorization"), **body})
        instruction, question = (message["content"] for message in body["messages"])
        reply = self.server.answer(json.loads(question), instruction)
        if isinstance(reply, int):
            return self.reply(
                json.dumps({"error": self.headers.get("Authorization")}).encode(), reply, {"Retry-After": 0}
            )
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
        usage = {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11}
        return self.reply(
            json.dumps({"choices": [choice], "usage": usage}).encode(), headers={"Content-Type": "application/json"}
        )
