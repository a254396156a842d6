"""Members who chat as the API's docs ask, and note all that the server acknowledged."""

import hashlib
import itertools
import time

from bench.faults.client import (
    PROTOCOLS,
    Client,
    ask_gateway,
    document,
    get,
    new_word,
    post_once,
    until,
    wait_for_turn,
)
from bench.faults.provider import FILLER
from bench.faults.watcher import Watcher

MOST_CONVERSATIONS = 3


class User(Client):
    OPERATIONS = {"turn": 8, "tool": 6, "compact": 2, "fork": 1, "archive": 2, "cancel": 1}

    def __init__(self, api, server, seed):
        super().__init__(api, seed)
        self.acknowledged, self.watchers, self.turns = {}, {}, []
        self._adopt(api.conversation(title="Faults", tool_servers=[server]), [])

    def _adopt(self, conversation, texts):
        self.acknowledged[conversation] = list(texts)
        self.watchers[conversation] = Watcher(self.api, conversation)

    def _pick(self):
        """Chooses one of the newest conversations, and brings it back if it is archived."""
        conversation = self.chance.choice(list(self.acknowledged)[-MOST_CONVERSATIONS:])
        self.restore(conversation)
        return conversation

    def _post_live(self, conversation, route, **options):
        """Posts until it succeeds. An archive that was asked for earlier may begin at any time."""
        path = f"conversations/{conversation}/{route}/"
        return until(path, lambda: self.restore(conversation) and post_once(self.api, path, **options))

    def _say(self, conversation, kind, **fields):
        word = new_word()
        content = f"Message {word}? {FILLER * 4}{kind}"
        turn = self._post_live(
            conversation, "turns", json={"content": content, **fields}, headers={"Idempotency-Key": word}
        )
        self.acknowledged[conversation].append(content)
        self.turns.append(turn["id"])
        if kind == "stop":
            time.sleep(self.chance.random())
            post_once(self.api, f"turns/{turn['id']}/stop/")
        self.done[wait_for_turn(self.api, turn)["status"]] += 1

    def _turn(self):
        self._say(self._pick(), "turn")

    def _tool(self):
        self._say(self._pick(), "tool")

    def _cancel(self):
        self._say(self._pick(), "stop")

    def _compact(self):
        post_once(self.api, f"conversations/{self._pick()}/compact/")

    def _fork(self):
        conversation = self._pick()
        if fork := post_once(self.api, f"conversations/{conversation}/fork/"):
            self._adopt(fork["id"], self.acknowledged[conversation])

    def _archive(self):
        post_once(self.api, f"conversations/{self._pick()}/archive/")

    def restore(self, conversation):
        def active():
            status = get(self.api, f"conversations/{conversation}/")["status"]
            if status == "archived":
                for archive in get(self.api, f"archives/?conversation={conversation}")["results"]:
                    self.done["restore"] += bool(post_once(self.api, f"archives/{archive['id']}/restore/"))
            return status == "active"

        return until(f"conversation {conversation} to be live", active)


class FullUser(User):
    """Also attaches files, has their chats embedded, and speaks every protocol: to a model, and to /v1."""

    OPERATIONS = User.OPERATIONS | {"turn": 4, "tool": 4, "attach": 2, "gateway": 2}

    def __init__(self, api, server, seed, model):
        profiles = [
            api.profile(model, name=name, model=f"{name}-{api.email}", protocol=name, context_window=8192)
            for name in PROTOCOLS
        ]
        embedding = api.profile(model, name="vectors", model=f"vectors-{api.email}", kind="embedding")
        api.patch("memory/", memory="personal", embedding_profile=embedding["id"])
        super().__init__(api, server, seed)
        self._profiles = itertools.cycle(profiles)
        self._pairs = itertools.cycle(self.chance.sample(list(itertools.product(PROTOCOLS, repeat=2)), 9))
        self.attachments, self.gateway_texts = [], []

    def _say(self, conversation, kind, **fields):
        super()._say(conversation, kind, profile=next(self._profiles)["id"], **fields)

    def _attach(self):
        conversation, content = self._pick(), document(new_word())
        file = self._post_live(conversation, "attachments", files={"file": ("notes.txt", content)})
        self.attachments.append((conversation, file["id"], hashlib.sha256(content).hexdigest()))
        self._say(conversation, "turn", attachments=[file["id"]])

    def _gateway(self):
        (client_protocol, profile), word = next(self._pairs), new_word()
        ask_gateway(self.api, client_protocol, profile, text := f"Asked {word}.", session=word)
        self.gateway_texts.append(text)
