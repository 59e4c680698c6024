#!/bin/sh
# Stands in for the engine, as a server with nothing to say about any event. When Flow is off, that
# spares the user a hook error on every tool call. With "handshake" it ends once connected.
while IFS= read -r line; do
    # The client puts a request's id first or last.
    id=$(printf '%s\n' "$line" | sed -n -E \
        -e 's/.*"id":([0-9]+)\}$/\1/p' -e 's/^\{"jsonrpc":"2.0","id":("[^"]*"|[0-9]+),.*/\1/p')
    [ -n "$id" ] || continue
    case $line in
        *'"method":"tools/call"'*) reply='"result":{"content":[{"type":"text","text":"{}"}]}' ;;
        *'"method":"tools/list"'*) reply='"result":{"tools":[]}' ;;
        *'"method":"initialize"'*)
            reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},'
            reply=$reply'"serverInfo":{"name":"flow","version":"0"}}'
            ;;
        *) reply='"error":{"code":-32601,"message":"Method not found"}' ;;
    esac
    printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
    case ${1-}$reply in handshake*'"tools":[]'*) exit ;; esac
done
