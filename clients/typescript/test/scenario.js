// What an application does with the client. tests/web/test_apps.py runs it in Node and in
// Chromium against a real service, and the build checks it against the generated types.

import { every, Memwarden, MemwardenError } from "../dist/index.js";

/** @param {{url: string, token: string, workspace: string}} given */
export async function scenario({ url, token, workspace }) {
  const backend = new Memwarden({ url, token }).inWorkspace(workspace);
  let minted = 0;
  async function mint() {
    const asked = { name: "page", workspaces: [workspace], expires_in: minted++ ? 60 : 1 };
    return (await backend.createToken({ ...asked, role: "reviewer" })).token;
  }

  // The stream ends with its first token. What happens until it has another must still arrive.
  const history = [
    { role: "tool", content: "bin \udc88" },
    { role: "user", content: [{ type: "text", text: "I keep bees." }] },
  ];
  let ingestId = "";
  async function mintLate() {
    if (minted === 1) {
      ingestId = (await backend.ingest({ messages: history, labels: { run: "r2" } })).id;
      await backend.outcome(ingestId);
    }
    return mint();
  }
  const page = new Memwarden({ url, token: mintLate, workspace });
  const heard = [];
  for await (const event of page.events()) {
    if (event.type !== "QUEUE_UPDATED") heard.push(event.type);
    if (event.type === "INGEST_DONE") break;
  }

  const waiting = [];
  for await (const each of every((cursor) => page.pending({ cursor, label: ["run:r2"] }))) {
    waiting.push(each);
  }
  await page.undo((await page.decide(waiting[0].id, "reject")).id);
  await page.decide(waiting[0].id, "approve");
  const [hit] = (await page.recall("bees")).items;

  const refusals = await Promise.all(
    [
      page.inWorkspace("default").memories(),
      // @ts-expect-error: a filter that does not exist
      page.memories({ user_id: "bo" }),
      // @ts-expect-error: the path needs an id
      page.call("GET /api/memories/{memory_id}"),
    ].map((call) => call.catch((e) => (e instanceof MemwardenError ? e.status : e.name))),
  );
  const exported = await (await backend.export()).text();
  const erased = (await backend.eraseWorkspace()).claim_count;
  return { minted, heard, found: [hit.text, hit.labels], refusals, exported, erased };
}
