import type { Event, QueueUpdate, Routes } from "./api.js";
export type * from "./api.js";
export type Route = keyof Routes;
export type Answer<R extends Route> = Routes[R]["answer"];
export type Query<R extends Route> = Routes[R] extends {
    query?: infer Q;
} ? Q : never;
export type Body<R extends Route> = Routes[R] extends {
    body?: infer B;
} ? B : never;
export type Given<R extends Route> = Omit<Routes[R], "answer"> & {
    headers?: Record<string, string>;
    signal?: AbortSignal;
};
/** The second argument can be left out where a route needs nothing. */
type Arguments<R extends Route> = object extends Given<R> ? [Given<R>?] : [Given<R>];
type ActionOf<R> = R extends `POST /api/mrq/proposals/{proposal_id}/${infer A}` ? A : never;
export type Verb = Exclude<ActionOf<Route>, "erase">;
/** Any object, so that the SDKs' own message types fit. */
export type Submitted = Omit<Body<"POST /api/ingest">, "messages"> & {
    messages?: readonly object[];
};
export interface Options {
    url: string;
    /** Or a function that gets one. It is asked again when its token has expired. */
    token: string | (() => string | Promise<string>);
    workspace?: string;
    fetch?: typeof fetch;
}
export declare class MemwardenError extends Error {
    readonly status: number;
    name: string;
    /** `status` is 0 if the service could not be reached. */
    constructor(message: string, status: number, options?: ErrorOptions);
}
export declare class Memwarden {
    #private;
    readonly workspace: string;
    constructor(options: Options);
    /** The same address and token, for another workspace. */
    inWorkspace(workspace: string): Memwarden;
    /** Any route that answers JSON, such as `call("GET /api/mrq/counts")`. */
    call<R extends Route>(route: R, ...given: Arguments<R>): Promise<Answer<R>>;
    /** Any route, with its answer unread. A refusal is thrown. */
    request<R extends Route>(route: R, ...[given]: Arguments<R>): Promise<Response>;
    /** Returns once it is on disk. Send a chat's whole history: only the new turns are read. */
    ingest(submission: string | Submitted, idempotencyKey?: string): Promise<import("./api.js").Receipt>;
    /** What became of a submission. Waits up to `wait` seconds for it to finish. */
    outcome(ingest_id: string, wait?: number): Promise<import("./api.js").Ingest>;
    recall(q: string, query?: Query<"POST /api/search">): Promise<import("./api.js").SearchResults>;
    context(query?: Query<"GET /api/context">): Promise<import("./api.js").Context>;
    memories(query?: Query<"GET /api/memories">): Promise<import("./api.js").Page_Memory_>;
    pending(query?: Query<"GET /api/mrq/pending">): Promise<import("./api.js").Page_MemoryProposal_>;
    decide(proposal_id: string, verb: Verb, body?: Body<"POST /api/mrq/proposals/{proposal_id}/approve">): Promise<import("./api.js").MemoryDecision>;
    undo(decision_id: string): Promise<import("./api.js").MemoryDecision>;
    createToken(body: Body<"POST /api/tokens">): Promise<import("./api.js").IssuedToken>;
    /** All that the workspace holds, as a response that can be streamed on. */
    export(query?: Query<"GET /api/export">): Promise<Response>;
    /** Destroy all that this workspace holds. It cannot be undone. */
    eraseWorkspace(query?: Query<"POST /api/workspaces/{name}/erase">): Promise<import("./api.js").Erasure>;
    /**
     * Events from now on, or from `after` that id, and updates of what waits. A lost connection or
     * an expired token is made good, and none is missed or repeated. It ends when `signal` aborts.
     */
    events(options?: {
        after?: number;
        signal?: AbortSignal;
    }): AsyncGenerator<Event | QueueUpdate>;
}
/** The items on all pages of a list: `every((cursor) => memory.pending({ cursor }))`. */
export declare function every<T>(list: (cursor?: string) => Promise<{
    items: T[];
    next_cursor: string | null;
}>): AsyncGenerator<T>;
