// Written by `memokeep install`. Gives Pi the brief, capture, and recall before each turn.
import { execFile } from "node:child_process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

const MEMOKEEP = "memokeep-shim";
const TIMEOUT_MS = 15_000;
const SOURCES = { startup: "startup", new: "startup", resume: "resume", fork: "fork" };

/** What the agent is to be told. A failure gives nothing, so that it never stops a turn. */
function hook(event: string, ctx: ExtensionContext, fields: object = {}): Promise<string> {
  const payload = { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...fields };
  return new Promise<string>((resolve) => {
    const options = { timeout: TIMEOUT_MS };
    const child = execFile(MEMOKEEP, ["--hook", event, "pi"], options, (_, out) => resolve(out));
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((out) => {
      const reply = JSON.parse(out || "{}");
      if (reply.systemMessage && ctx.hasUI) ctx.ui.notify(reply.systemMessage, "info");
      return reply.hookSpecificOutput?.additionalContext ?? "";
    })
    .catch(() => "");
}

export default function (pi: ExtensionAPI) {
  let brief = "";
  let recalled = "";

  pi.on("session_start", async (event, ctx) => {
    if (event.reason !== "reload") brief = await hook("start", ctx, { source: SOURCES[event.reason] });
  });

  pi.on("session_compact", async (_, ctx) => {
    brief = await hook("start", ctx, { source: "compact" });
  });

  // This has the words as typed, before templates are expanded, and also while the agent works.
  pi.on("input", async (event, ctx) => {
    const prompt = event.text.replace(/^\/skill:\S+\s*/, "");
    const source = event.source === "extension" ? "system" : "user";
    const content = await hook("prompt", ctx, { prompt, source });
    if (!event.streamingBehavior) recalled = content;
    else if (content) {
      const message = { customType: "memokeep", content, display: false };
      pi.sendMessage(message, { deliverAs: event.streamingBehavior });
    }
  });

  pi.on("before_agent_start", async () => {
    const content = [brief, recalled].filter(Boolean).join("\n");
    brief = recalled = "";
    if (content) return { message: { customType: "memokeep", content, display: false } };
  });

  pi.on("agent_end", async (event, ctx) => {
    const parts = event.messages.findLast((message) => message.role === "assistant")?.content ?? [];
    const said = parts.flatMap((part) => (part.type === "text" ? [part.text] : []));
    await hook("stop", ctx, { last_assistant_message: said.join("\n") });
  });

  pi.on("session_shutdown", async (_, ctx) => {
    await hook("end", ctx);
  });
}
