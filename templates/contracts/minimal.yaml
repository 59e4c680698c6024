contractspec: "1.0"
dsl_version: "0.4"
kind: agent
name: minimal
description: A short list of commands that are never right. Guards ask about most; this refuses.
version: "1"

invariants:
  process:
    - tool_blocklist:
        tools:
          - "rm -r /*"
          - "--no-preserve-root"
          - "git --no-verify"
          - "curl|bash"
          - "curl|sh"
          - "wget|bash"
          - "wget|sh"
