"""The `api` back end's child: one Messages API call, reported in the client's own result format.

This is the only module that imports `anthropic`, which takes seconds.
"""

import json
import sys

import anthropic

from flowrail.relevance.question import INSTRUCTIONS

ALIASES = {"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-6", "opus": "claude-opus-5-6"}
MAX_TOKENS = 4096


def call(model: str, question: str) -> dict[str, object]:
    try:
        # The next signal is the retry: trying again at once would only add to an overload.
        message = anthropic.Anthropic(max_retries=0).messages.create(
            model=ALIASES.get(model.lower(), model),
            max_tokens=MAX_TOKENS,
            system=INSTRUCTIONS,
            messages=[{"role": "user", "content": question}],
        )
    except anthropic.APIStatusError as error:
        return {"is_error": True, "api_error_status": error.status_code, "result": error.message}
    except anthropic.AnthropicError as error:
        return {"is_error": True, "result": str(error)}
    except TypeError:  # How the SDK reports that it found no credentials.
        return {"is_error": True, "result": "the api back end needs ANTHROPIC_API_KEY"}
    text = "".join(block.text for block in message.content if block.type == "text")
    return {"stop_reason": message.stop_reason, "result": text}


if __name__ == "__main__":
    print(json.dumps(call(sys.argv[1], sys.stdin.read())))
