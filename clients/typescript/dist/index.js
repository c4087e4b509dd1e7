export class MemwardenError extends Error {
    status;
    name = "MemwardenError";
    /** `status` is 0 if the service could not be reached. */
    constructor(message, status, options) {
        super(message, options);
        this.status = status;
    }
}
const PASSING = [0, 429, 502, 503, 504];
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5_000;
/** The service sends something every 15 s, so a stream that is silent for longer is dead. */
const SILENCE_MS = 45_000;
export class Memwarden {
    workspace;
    #options;
    #held = {};
    constructor(options) {
        // A user id that is missing must not fall back to a workspace that all would share.
        if ("workspace" in options && !options.workspace)
            throw new TypeError("workspace is empty");
        this.workspace = options.workspace ?? "default";
        this.#options = options;
    }
    /** The same address and token, for another workspace. */
    inWorkspace(workspace) {
        const other = new Memwarden({ ...this.#options, workspace });
        other.#held = this.#held;
        return other;
    }
    /** Any route that answers JSON, such as `call("GET /api/mrq/counts")`. */
    async call(route, ...given) {
        for (;;) {
            const answer = await (await this.request(route, ...given)).json();
            // A decision that is under way gives its result when it is sent again.
            if (!answer?.under_way)
                return answer;
        }
    }
    /** Any route, with its answer unread. A refusal is thrown. */
    async request(route, ...[given]) {
        const parts = (given ?? {});
        const token = this.#token();
        let response = await this.#send(route, parts, await token);
        if (response.status === 401 && typeof this.#options.token === "function") {
            await response.body?.cancel();
            if (this.#held.token === token)
                this.#held.token = undefined;
            response = await this.#send(route, parts, await this.#token());
        }
        if (response.ok)
            return response;
        const problem = await response.json().catch(() => null);
        const cause = problem?.detail ?? `memwarden answered ${response.status}.`;
        throw new MemwardenError(cause, response.status);
    }
    /** Returns once it is on disk. Send a chat's whole history: only the new turns are read. */
    async ingest(submission, idempotencyKey) {
        const body = typeof submission === "string" ? { text: submission } : submission;
        const headers = idempotencyKey ? { "Idempotency-Key": idempotencyKey } : undefined;
        return (await this.call("POST /api/ingest", { body: body, headers })).ingest;
    }
    /** What became of a submission. Waits up to `wait` seconds for it to finish. */
    async outcome(ingest_id, wait = 60) {
        const given = { path: { ingest_id }, query: { wait } };
        return (await this.call("GET /api/ingests/{ingest_id}", given)).ingest;
    }
    recall(q, query) {
        return this.call("POST /api/search", { body: { q }, query });
    }
    context(query) {
        return this.call("GET /api/context", { query });
    }
    memories(query) {
        return this.call("GET /api/memories", { query });
    }
    pending(query) {
        return this.call("GET /api/mrq/pending", { query });
    }
    async decide(proposal_id, verb, body) {
        const route = `POST /api/mrq/proposals/{proposal_id}/${verb}`;
        return (await this.call(route, { path: { proposal_id }, body })).decision;
    }
    async undo(decision_id) {
        const route = "POST /api/mrq/decisions/{decision_id}/undo";
        return (await this.call(route, { path: { decision_id } })).decision;
    }
    createToken(body) {
        return this.call("POST /api/tokens", { body });
    }
    /** All that the workspace holds, as a response that can be streamed on. */
    export(query) {
        return this.request("GET /api/export", { query });
    }
    /** Destroy all that this workspace holds. It cannot be undone. */
    async eraseWorkspace(query) {
        const given = { path: { name: this.workspace }, query };
        return (await this.call("POST /api/workspaces/{name}/erase", given)).erasure;
    }
    /**
     * Events from now on, or from `after` that id, and updates of what waits. A lost connection or
     * an expired token is made good, and none is missed or repeated. It ends when `signal` aborts.
     */
    async *events(options = {}) {
        const { signal } = options;
        let last = options.after?.toString();
        let pause;
        while (!signal?.aborted) {
            try {
                const headers = last === undefined ? undefined : { "Last-Event-ID": last };
                const response = await this.request("GET /api/events", { headers, signal });
                for await (const { id, data } of messagesOf(response)) {
                    [last, pause] = [id || last, FIRST_PAUSE_MS];
                    if (data)
                        yield JSON.parse(data);
                }
            }
            catch (error) {
                if (signal?.aborted)
                    return;
                // Waiting mends neither a refusal nor a stream that never opened.
                const isRefusal = error instanceof MemwardenError && !PASSING.includes(error.status);
                if (isRefusal || pause === undefined)
                    throw error;
            }
            await new Promise((resolve) => setTimeout(resolve, pause));
            pause = Math.min((pause ?? FIRST_PAUSE_MS) * 2, LONGEST_PAUSE_MS);
        }
    }
    #token() {
        const { token } = this.#options;
        if (typeof token === "string")
            return Promise.resolve(token);
        this.#held.token ??= Promise.resolve()
            .then(token)
            .catch((error) => {
            this.#held.token = undefined;
            throw error;
        });
        return this.#held.token;
    }
    async #send(route, parts, token) {
        const { path = {}, query, body, headers, signal } = parts;
        const [method, template] = route.split(" ");
        const filled = template.replace(/{(\w+)}/g, (_, name) => segment(path[name]));
        const search = new URLSearchParams({ workspace: this.workspace });
        for (const [name, value] of Object.entries(query ?? {})) {
            for (const each of [value ?? []].flat())
                search.append(name, each);
        }
        const { url, fetch: send = fetch } = this.#options;
        const isJson = body !== undefined && !(body instanceof FormData);
        const request = {
            method,
            signal,
            body: isJson ? JSON.stringify(body) : body,
            headers: {
                Authorization: `Bearer ${token}`,
                ...(isJson && { "Content-Type": "application/json" }),
                ...headers,
            },
        };
        return send(`${url.replace(/\/+$/, "")}${filled}?${search}`, request).catch((cause) => {
            throw signal?.aborted ? cause : new MemwardenError(`${url} does not answer.`, 0, { cause });
        });
    }
}
/** The items on all pages of a list: `every((cursor) => memory.pending({ cursor }))`. */
export async function* every(list) {
    let cursor;
    do {
        const page = await list(cursor);
        yield* page.items;
        cursor = page.next_cursor ?? undefined;
    } while (cursor);
}
/** An id or a name as one segment of a path, so that it cannot lead to another route. */
function segment(value) {
    if (!value || value === "." || value === "..")
        throw new TypeError("an id is empty, or dots");
    return encodeURIComponent(value);
}
/** `EventSource` cannot send a token, so the stream is read here. */
async function* messagesOf(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const hangUp = () => reader.cancel().catch(() => { });
    let rest = "";
    try {
        for (;;) {
            const timer = setTimeout(hangUp, SILENCE_MS);
            const { done, value } = await reader.read().finally(() => clearTimeout(timer));
            if (done)
                return;
            const messages = (rest + value.replaceAll("\r", "")).split("\n\n");
            rest = messages.pop() ?? "";
            for (const message of messages) {
                yield Object.fromEntries(message.split("\n").map((line) => line.split(/: ?(.*)/s, 2)));
            }
        }
    }
    finally {
        await hangUp();
    }
}
