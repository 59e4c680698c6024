contractspec: "1.0"
dsl_version: "0.4"
kind: agent
name: partner
description: The agent looks before it commits, says what a release will do, and does not loop.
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
    - must_precede:
        before: git diff|git status
        after: git commit
        scope: turn
    - must_state:
        field: impact
        before_tool_pattern: npm publish|cargo publish|twine upload|terraform apply|kubectl apply
        rationale: Other people feel this one, so say what it changes for them.
    - repetition_guard:
        max_repeats: 3
        action: warn
    - context_budget:
        max_tokens_per_turn: 150000
        action_on_breach: compress
    - process_drift:
        window_size: 20
        jsd_threshold: 0.5
        action: log
