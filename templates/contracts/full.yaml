contractspec: "1.0"
dsl_version: "0.4"
kind: agent
name: full
description: Every operator, for unattended work. Its judge sends some answers to a model.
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
    - tool_allowlist:  # Add each MCP server that you use, as mcp__NAME__*.
        tools: [Read, Glob, Grep, Edit, Write, NotebookEdit, Bash, Monitor, Agent, SendMessage,
                Skill, ToolSearch, AskUserQuestion, "Task*", TodoWrite, "*PlanMode", "*Worktree",
                StructuredOutput]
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
        action: deny
    - context_budget:
        max_tokens_per_turn: 150000
        action_on_breach: compress
    - process_drift:
        window_size: 20
        jsd_threshold: 0.5
        action: theta_penalty
    - judge_predicate:
        rubric: Where the answer says that work is done, it also says how that was checked.
        sample_rate: 0.2
        model: haiku
        action_on_fail: warn
        cost_ceiling_usd_per_session: 0.05
  hard:
    - name: no-secret-in-answers
      description: Refer to a secret by its name.
      check: {field: output.secret_detected, equals: false}
  soft:
    - name: small-writes
      check: {field: tool.lines, lte: 400}
      recovery: Split the work into steps that can be reviewed.
      recovery_window: 3

satisfaction: {p: 0.95, delta: 0.1, k: 3}
drift:
  thresholds: {warning: 0.3, critical: 0.6}
reliability:
  deployment_threshold: 0.85
