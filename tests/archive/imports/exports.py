"""Small exports in the shape of each product's. Each has reasoning, a tool call and a second answer."""

import io
import json
import zipfile

T = 1_700_000_000


def chatgpt(id="g1", title="Rain", question="Will it rain?"):
    def node(parent, role=None, content=None, at=None, **fields):
        message = role and {
            "author": {"role": role, "name": "web"},
            "content": content,
            "create_time": at and T + at,
            **fields,
        }
        return {"parent": parent, "message": message}

    def parts(*given):
        return {"content_type": "text", "parts": list(given)}

    return {
        "id": id,
        "title": title,
        "create_time": T + 0.5,
        "current_node": "first",
        "default_model_slug": "gpt-x",
        "mapping": {
            "second": node("ask", "assistant", parts("Perhaps."), 9),
            "root": node(None),
            "context": node(
                "root", "user", {"content_type": "user_editable_context", "user_profile": "Private"}
            ),
            "ask": node("context", "user", parts(question), 1),
            "think": node(
                "ask", "assistant", {"content_type": "thoughts", "thoughts": [{"content": "Look it up."}]}, 2
            ),
            "recap": node(
                "think", "assistant", {"content_type": "reasoning_recap", "content": "Thought for 1s"}
            ),
            "call": node(
                "recap", "assistant", {"content_type": "code", "text": "forecast()"}, 3, recipient="web"
            ),
            "result": node("call", "tool", {"content_type": "execution_output", "text": "Wet"}, 4),
            "first": node("result", "assistant", parts("Yes. \ue200cite\ue202turn0search1\ue201"), 5),
        },
    }


def gpt_message(role, *parts, **fields):
    return {"author": {"role": role}, "content": {"content_type": "text", "parts": list(parts)}, **fields}


def gpt_line(*messages, id="line", title="Line"):
    """A ChatGPT conversation with no branch. A string is a question or an answer, by its place."""
    mapping = {"root": {"parent": None, "message": None}}
    for at, message in enumerate(messages):
        whole = (
            gpt_message("assistant" if at % 2 else "user", message) if isinstance(message, str) else message
        )
        mapping[str(at)] = {"parent": list(mapping)[-1], "message": {"create_time": T + at} | whole}
    return {"id": id, "title": title, "create_time": T, "current_node": list(mapping)[-1], "mapping": mapping}


def picture_part(id):
    return {"content_type": "image_asset_pointer", "asset_pointer": f"sediment://{id}"}


def claude():
    def message(uuid, parent, sender, at, **fields):
        return {
            "uuid": uuid,
            "parent_message_uuid": parent,
            "sender": sender,
            "created_at": f"2023-11-14T22:13:{20 + at}Z",
            **fields,
        }

    blocks = [
        {"type": "thinking", "thinking": "Look it up."},
        {"type": "tool_use", "name": "web", "input": {"q": "rain"}},
        {"type": "tool_result", "name": "web", "content": [{"type": "text", "text": "Wet"}]},
        {"type": "text", "text": "Yes."},
    ]
    return {
        "uuid": "c1",
        "name": "Rain",
        "created_at": "2023-11-14T22:13:20.5Z",
        "current_leaf_message_uuid": "first",
        "chat_messages": [
            message(
                "ask",
                "00000000-0000-4000-8000-000000000000",
                "human",
                1,
                text="Will it rain?",
                content=[{"type": "text", "text": None}],
            ),
            message("first", "ask", "assistant", 5, text="This block is not supported", content=blocks),
            message("second", "ask", "assistant", 9, text="Perhaps.", content=None),
        ],
    }


def librechat():
    content = [
        {"type": "think", "think": "Look it up."},
        {"type": "tool_call", "tool_call": {"id": "t1", "name": "web", "args": "{}", "output": "Wet"}},
        {"type": "text", "text": "Yes. \\ue202turn0search0"},
    ]
    answers = [
        {"messageId": "second", "sender": "User", "isCreatedByUser": False, "text": "Perhaps."},
        {"messageId": "first", "isCreatedByUser": False, "text": "", "content": content},
    ]
    question = {
        "messageId": "ask",
        "isCreatedByUser": True,
        "text": "Will it rain?",
        "createdAt": "2023-11-14T22:13:21Z",
    }
    return {"conversationId": "l1", "title": "Rain", "messagesTree": [question | {"children": answers}]}


def open_webui():
    marked = (
        '<details type="reasoning" done="true">\n<summary>Thought</summary>\n&gt; Look it up.\n</details>\n'
        '<details type="tool_calls" name="web" arguments="{&quot;q&quot;: 1}" result="Wet">\n'
        "<summary>Done</summary>\n</details>\nYes."
    )
    output = [{"type": "message", "content": [{"type": "output_text", "text": "Perhaps."}]}]
    messages = {
        "ask": {"parentId": None, "role": "user", "content": "Will it rain?", "timestamp": T + 1},
        "first": {"parentId": "ask", "role": "assistant", "content": marked, "timestamp": T + 5},
        "second": {"parentId": "ask", "role": "assistant", "output": output, "timestamp": T + 9},
    }
    chat = {"history": {"currentId": "first", "messages": messages}, "messages": [], "timestamp": T * 1000}
    return {"id": "o1", "title": "Rain", "chat": chat}


def long_chat(id, turns, *, first="Hello", size=50):
    said = (first if n == 0 else f"Part {n}? " + "and so on " * size for n in range(2 * turns))
    messages = [{"sender": "assistant" if n % 2 else "human", "text": text} for n, text in enumerate(said)]
    return {"uuid": id, "name": id, "chat_messages": messages}


def encoded(value, **options):
    return json.dumps(value, **options).encode()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, data in files.items():
            bundle.writestr(name, data)
    return file.getvalue()
