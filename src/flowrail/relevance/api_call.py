"""The `api` back end's child: one Messages API call, reported in the client's own result format.

This is the only module that imports `anthropic`, which takes seconds.
"""

import json
import sys

import anthropic

ALIASES = {"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-6", "opus": "claude-opus-5-6"}
MAX_TOKENS = 4096
# Dollars for a million tokens in and out, as Claude Code reckons them. Other models count as Opus.
PRICES = {"haiku": (0.1, 0.5), "sonnet": (2, 10), "opus": (4, 20)}


def call(model: str, instructions: str, question: str) -> dict[str, object]:
    try:
        # The next signal is the retry: trying again at once would only add to an overload.
        message = anthropic.Anthropic(max_retries=0).messages.create(
            model=ALIASES.get(model.lower(), model),
            max_tokens=MAX_TOKENS,
            system=instructions,
            messages=[{"role": "user", "content": question}],
        )
    except anthropic.APIStatusError as error:
        return {"is_error": True, "api_error_status": error.status_code, "result": error.message}
    except anthropic.AnthropicError as error:
        return {"is_error": True, "result": str(error)}
    except TypeError:  # How the SDK reports that it found no credentials.
        return {"is_error": True, "result": "the api back end needs ANTHROPIC_API_KEY"}
    text = "".join(block.text for block in message.content if block.type == "text")
    price_in, price_out = PRICES[next((name for name in PRICES if name in message.model), "opus")]
    usd = (message.usage.input_tokens * price_in + message.usage.output_tokens * price_out) / 1e6
    return {"stop_reason": message.stop_reason, "result": text, "total_cost_usd": usd}


if __name__ == "__main__":
    print(json.dumps(call(sys.argv[1], sys.argv[2], sys.stdin.read())))
