// Generated from /openapi.json by `make web`.

export type Store = "episodic" | "semantic" | "procedural" | "core" | "vault";
export type SourceKind = "user" | "agent" | "import" | "tool" | "system";
export type IngestStatus = "accepted" | "processing" | "done" | "failed";
export type ClaimKind =
  "fact" | "preference" | "event" | "plan" | "decision" | "convention" | "pattern" | "insight" | "instruction";
export type Subtype = "decision" | "pattern" | "fact" | "convention" | "insight";
export type Sensitivity = "none" | "identity" | "relationship" | "intent" | "private";
/**
 * Why a claim could not be judged.
 */
export type Unchecked = "language" | "length" | "models" | "retries";
export type RiskLevel = "HIGH" | "MEDIUM" | "LOW";
export type ProposalStatus =
  | "PENDING"
  | "DEFERRED"
  | "APPROVED"
  | "EDITED"
  | "REJECTED"
  | "MERGED"
  | "DISMISSED"
  | "CONTRADICTED"
  | "SPLIT"
  | "RETRACTED";
export type ReviewStatus = "unreviewed" | "approved" | "rejected" | "stale";
export type MemoryState = "live" | "superseded" | "archived" | "withdrawn";
/**
 * The view `claims` works it out from a proposal's status and the state of its memory.
 */
export type ClaimState = "in_flight" | "waiting" | "live" | "past" | "preview" | "refused" | "closed";
export type Action =
  | "APPROVE"
  | "REJECT"
  | "EDIT"
  | "DEFER"
  | "SUPERSEDE"
  | "CONTRADICT"
  | "COMPATIBLE"
  | "DISMISS"
  | "SPLIT"
  | "RESTORE"
  | "MERGE"
  | "RESOLVE"
  | "ARCHIVE"
  | "CHANGE";
export type DecidedBy = "USER" | "SYSTEM";
export type Role = "reviewer" | "viewer" | "app" | "agent" | "main-agent";
export type Policy = "careful" | "flow" | "strict";
export type Erasable = "memory" | "proposal" | "submission" | "import" | "workspace";
export type ImportStatus = "processing" | "empty" | "preview" | "partial" | "error" | "committed";
/**
 * What is being done to an import. In every phase but `idle`, its status is `processing`.
 */
export type Phase =
  "reading" | "extracting" | "sorting" | "committing" | "undoing" | "cancelling" | "discarding" | "idle";
export type Category = "Memories" | "Decisions" | "Tasks" | "Artifacts" | "Projects";
/**
 * Why an item starts unselected.
 */
export type Caution =
  | "private"
  | "low_confidence"
  | "conflict"
  | "history"
  | "instruction"
  | "attachment"
  | "unchecked"
  | "resembles_rejected"
  | "column"
  | "whose"
  | "maybe_deleted";
export type Trigger = "remember" | "forget" | "recall" | "link" | "reflect" | "clean" | "health";
export type Chore = "hygiene" | "reflection";
export type FindingKind =
  | "archived"
  | "merged"
  | "near_duplicate"
  | "conflict"
  | "expired"
  | "faded"
  | "pattern"
  | "consolidation"
  | "core"
  | "self_image";

export interface Routes {
  /**
   * Answers once the submission is on disk, before any of it is read.
   */
  "POST /api/ingest": {
    body: Submission;
    answer: Accepted;
  };
  /**
   * Newest first. Others than reviewers see only their own.
   */
  "GET /api/ingests": {
    query?: {
      status?: IngestStatus | null;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      ref?: string | null;
      /**
       * False leaves out what intake refused.
       */
      refused?: boolean;
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_Ingest_;
  };
  "GET /api/ingests/{ingest_id}": {
    path: {
      ingest_id: string;
    };
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    answer: IngestAnswer;
  };
  /**
   * How far it has got, whenever that changes. The stream ends when it has finished.
   */
  "GET /api/ingests/{ingest_id}/progress": {
    path: {
      ingest_id: string;
    };
    answer: unknown;
  };
  /**
   * Try again the parts of a failed submission that failed.
   */
  "POST /api/ingests/{ingest_id}/retry": {
    path: {
      ingest_id: string;
    };
    answer: Accepted;
  };
  /**
   * What was submitted, less its secrets, and with the turns that were skipped.
   */
  "GET /api/ingests/{ingest_id}/turns": {
    path: {
      ingest_id: string;
    };
    query?: {
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_KeptTurn_;
  };
  /**
   * Make a proposal of words that were skipped. It is judged like any other, and then waits.
   */
  "POST /api/ingests/{ingest_id}/proposals": {
    path: {
      ingest_id: string;
    };
    body: Quotation;
    answer: Proposed;
  };
  /**
   * Submit a prompt after the end of the reply before it. A reply alone waits, in memory.
   */
  "POST /api/conversation": {
    body: Exchange;
    answer: Taken;
  };
  /**
   * What to add to an agent's context, and what to tell the person. Both leave out the `known`.
   *
   * Workspaces that the token may not enter are passed over.
   */
  "POST /api/briefing": {
    body: BriefingRequest;
    answer: Briefing;
  };
  /**
   * By words and by meaning, best first. When nothing is relevant, nothing is returned.
   */
  "GET /api/search": {
    query: {
      q: string;
      limit?: number;
      cursor?: string | null;
      explain?: boolean;
      /**
       * Look without counting it as a recall.
       */
      peek?: boolean;
      review_status?: ReviewStatus | null;
      min_confidence?: number | null;
      confidence_level?: ("high" | "medium" | "low" | "unknown") | null;
      source_kind?: SourceKind | null;
      agent_id?: string | null;
      ref?: string | null;
      entity_id?: string | null;
      mentions?: string | null;
      perspective_id?: string | null;
      tag?: string | null;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      store?: Store | null;
      state?: MemoryState | "any" | null;
      as_of?: string | null;
    };
    answer: SearchResults;
  };
  /**
   * The same, with `q` in the body: clients and proxies limit the length of an address.
   */
  "POST /api/search": {
    query?: {
      limit?: number;
      cursor?: string | null;
      explain?: boolean;
      review_status?: ReviewStatus | null;
      min_confidence?: number | null;
      confidence_level?: ("high" | "medium" | "low" | "unknown") | null;
      source_kind?: SourceKind | null;
      agent_id?: string | null;
      ref?: string | null;
      entity_id?: string | null;
      mentions?: string | null;
      perspective_id?: string | null;
      tag?: string | null;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      store?: Store | null;
      state?: MemoryState | "any" | null;
      as_of?: string | null;
    };
    body: Search;
    answer: SearchResults;
  };
  /**
   * The stored turns themselves, by words and by meaning. Nobody has approved this text.
   */
  "GET /api/said": {
    query?: {
      /**
       * Without it, the latest turns.
       */
      q?: string | null;
      /**
       * Only turns that gave no claim.
       */
      skipped?: boolean;
      limit?: number;
      cursor?: string | null;
    };
    answer: SaidResults;
  };
  /**
   * Pinned and core memory that a person reviewed or chose to trust, for a prompt.
   */
  "GET /api/context": {
    query?: {
      budget?: number;
      /**
       * Leave out what is only trusted.
       */
      reviewed_only?: boolean;
    };
    answer: Context;
  };
  /**
   * Newest first.
   */
  "GET /api/memories": {
    query?: {
      limit?: number;
      cursor?: string | null;
      review_status?: ReviewStatus | null;
      min_confidence?: number | null;
      confidence_level?: ("high" | "medium" | "low" | "unknown") | null;
      source_kind?: SourceKind | null;
      agent_id?: string | null;
      ref?: string | null;
      entity_id?: string | null;
      mentions?: string | null;
      perspective_id?: string | null;
      tag?: string | null;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      store?: Store | null;
      state?: MemoryState | "any" | null;
      as_of?: string | null;
    };
    answer: Page_Memory_;
  };
  /**
   * What has expired, and waits to be confirmed or archived.
   */
  "GET /api/memories/stale": {
    query?: {
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_Memory_;
  };
  "GET /api/memories/{memory_id}": {
    path: {
      memory_id: string;
    };
    answer: MemoryAnswer;
  };
  /**
   * Rewriting or pinning a memory also confirms it.
   */
  "PATCH /api/memories/{memory_id}": {
    path: {
      memory_id: string;
    };
    body: MemoryEdit;
    answer: MemoryChanged;
  };
  /**
   * Take it out of recall. Nothing is destroyed.
   */
  "DELETE /api/memories/{memory_id}": {
    path: {
      memory_id: string;
    };
    body?: MemoryChange | null;
    answer: MemoryChanged;
  };
  /**
   * All that happened to it, oldest first. Only a reviewer sees its earlier wordings.
   */
  "GET /api/memories/{memory_id}/history": {
    path: {
      memory_id: string;
    };
    query?: {
      limit?: number | null;
      cursor?: string | null;
    };
    answer: Page_Step_;
  };
  /**
   * Side by side: each perspective that holds it, and each that says otherwise.
   */
  "GET /api/memories/{memory_id}/perspectives": {
    path: {
      memory_id: string;
    };
    query?: {
      limit?: number | null;
      cursor?: string | null;
    };
    answer: Page_Standpoint_;
  };
  /**
   * Bring back what was archived or superseded. It is then checked for conflicts again.
   */
  "POST /api/memories/{memory_id}/restore": {
    path: {
      memory_id: string;
    };
    body?: MemoryChange | null;
    answer: MemoryChanged;
  };
  /**
   * Say that a stale or unreviewed memory holds. An end that has passed is lifted.
   */
  "POST /api/memories/{memory_id}/confirm": {
    path: {
      memory_id: string;
    };
    body?: Confirmation | null;
    answer: MemoryChanged;
  };
  /**
   * Any role may ask. The memory stays as it is until a reviewer confirms.
   */
  "POST /api/memories/{memory_id}/forget": {
    path: {
      memory_id: string;
    };
    body?: ForgetOptions | null;
    answer: Requested;
  };
  /**
   * Those that wait for an answer.
   */
  "GET /api/mrq/forget-requests": {
    query?: {
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_ForgetRequest_;
  };
  /**
   * Archive the memory.
   */
  "POST /api/mrq/forget-requests/{request_id}/confirm": {
    path: {
      request_id: string;
    };
    body?: OnBehalf | null;
    answer: Decided;
  };
  /**
   * Keep the memory.
   */
  "POST /api/mrq/forget-requests/{request_id}/decline": {
    path: {
      request_id: string;
    };
    body?: OnBehalf | null;
    answer: Decided;
  };
  "GET /api/whoami": {
    answer: Caller;
  };
  "POST /api/tokens": {
    body: TokenRequest;
    answer: IssuedToken;
  };
  "GET /api/tokens": {
    query?: {
      limit?: number | null;
      cursor?: string | null;
    };
    answer: Page_Token_;
  };
  "DELETE /api/tokens/{token_id}": {
    path: {
      token_id: string;
    };
    answer: Token;
  };
  /**
   * Those that the token may enter, by name, with what waits in each.
   *
   * `q` is a part of the name in any case, and `name` the whole. `waiting` leaves out empty queues.
   */
  "GET /api/workspaces": {
    query?: {
      q?: string | null;
      name?: string | null;
      waiting?: boolean;
      limit?: number | null;
      cursor?: string | null;
    };
    answer: Page_Workspace_;
  };
  "PATCH /api/workspaces/{name}": {
    path: {
      name: string;
    };
    body: WorkspaceChange;
    answer: WorkspaceAnswer;
  };
  /**
   * The perspectives from which something has been committed.
   */
  "GET /api/perspectives": {
    query?: {
      limit?: number | null;
      cursor?: string | null;
    };
    answer: PageStr_;
  };
  /**
   * By topic, source, person or dates. Nothing is changed.
   */
  "POST /api/bulk/preview": {
    query?: {
      limit?: number;
    };
    body: Selection;
    answer: Selected;
  };
  /**
   * Archive them all in one decision.
   */
  "POST /api/bulk/forget": {
    body: BulkChange;
    answer: BulkResult;
  };
  /**
   * Each copy keeps its sources and review status, and is checked for conflicts there.
   */
  "POST /api/bulk/copy": {
    body: Transfer;
    answer: BulkResult;
  };
  /**
   * Copy them, and archive them here. One undo reverses both.
   */
  "POST /api/bulk/move": {
    body: Transfer;
    answer: BulkResult;
  };
  /**
   * Show all that would go with a memory with its versions, its duplicates and its words in every source.
   */
  "GET /api/memories/{memory_id}/erase": {
    path: {
      memory_id: string;
    };
    answer: Previewed;
  };
  /**
   * Destroy a memory with its versions, its duplicates and its words in every source.
   */
  "POST /api/memories/{memory_id}/erase": {
    path: {
      memory_id: string;
    };
    query?: {
      /**
       * The preview's, if it has one.
       */
      confirm?: string | null;
    };
    answer: Erased;
  };
  /**
   * Show all that would go with a proposal in any state, and the memory that it became or was merged into.
   */
  "GET /api/mrq/proposals/{proposal_id}/erase": {
    path: {
      proposal_id: string;
    };
    answer: Previewed;
  };
  /**
   * Destroy a proposal in any state, and the memory that it became or was merged into.
   */
  "POST /api/mrq/proposals/{proposal_id}/erase": {
    path: {
      proposal_id: string;
    };
    query?: {
      /**
       * The preview's, if it has one.
       */
      confirm?: string | null;
    };
    answer: Erased;
  };
  /**
   * Show all that would go with a submission's text and every claim that came of it.
   */
  "GET /api/ingests/{ingest_id}/erase": {
    path: {
      ingest_id: string;
    };
    answer: Previewed;
  };
  /**
   * Destroy a submission's text and every claim that came of it.
   */
  "POST /api/ingests/{ingest_id}/erase": {
    path: {
      ingest_id: string;
    };
    query?: {
      /**
       * The preview's, if it has one.
       */
      confirm?: string | null;
    };
    answer: Erased;
  };
  /**
   * Show all that would go with a submission's text and every claim that came of it.
   */
  "GET /api/dead-letters/{letter_id}/erase": {
    path: {
      letter_id: string;
    };
    answer: Previewed;
  };
  /**
   * Destroy a submission's text and every claim that came of it.
   */
  "POST /api/dead-letters/{letter_id}/erase": {
    path: {
      letter_id: string;
    };
    query?: {
      /**
       * The preview's, if it has one.
       */
      confirm?: string | null;
    };
    answer: Erased;
  };
  /**
   * Show all that would go with an import and every claim that came of it, committed or not.
   */
  "GET /api/harvest/imports/{import_id}/erase": {
    path: {
      import_id: string;
    };
    answer: Previewed;
  };
  /**
   * Destroy an import and every claim that came of it, committed or not.
   */
  "POST /api/harvest/imports/{import_id}/erase": {
    path: {
      import_id: string;
    };
    query?: {
      /**
       * The preview's, if it has one.
       */
      confirm?: string | null;
    };
    answer: Erased;
  };
  /**
   * Show all that would go with all that a workspace holds, its audit log included.
   */
  "GET /api/workspaces/{name}/erase": {
    path: {
      name: string;
    };
    answer: Previewed;
  };
  /**
   * Destroy all that a workspace holds, its audit log included.
   */
  "POST /api/workspaces/{name}/erase": {
    path: {
      name: string;
    };
    query?: {
      /**
       * The preview's, if it has one.
       */
      confirm?: string | null;
    };
    answer: Erased;
  };
  /**
   * `jsonl` is complete, and importing it restores it. The others hold the current memories.
   */
  "GET /api/export": {
    query?: {
      format?: "jsonl" | "markdown" | "csv" | "mcp";
    };
    answer: unknown;
  };
  /**
   * The built-in types and relations, with the owner's extensions.
   */
  "GET /api/graph/schema": {
    answer: GraphSchema;
  };
  "GET /api/graph/entities": {
    query?: {
      type?: string | null;
      /**
       * A whole name or alias.
       */
      name?: string | null;
      /**
       * Part of a name or alias.
       */
      q?: string | null;
      /**
       * Property values: `{"status": "open"}`.
       */
      where?: string;
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_Entity_;
  };
  /**
   * Like every write, it answers 200 if the graph now holds it, and 202 if it does not yet.
   */
  "POST /api/graph/entities": {
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    body: NewEntity;
    answer: GraphWrite;
  };
  "GET /api/graph/entities/{entity}": {
    path: {
      entity: string;
    };
    answer: EntityEdges;
  };
  "PATCH /api/graph/entities/{entity}": {
    path: {
      entity: string;
    };
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    body: EntityEdit;
    answer: GraphWrite;
  };
  "POST /api/graph/relate": {
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    body: Link;
    answer: GraphWrite;
  };
  "POST /api/graph/unrelate": {
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    body: Unlink;
    answer: GraphWrite;
  };
  /**
   * Two entities are one. Undo the answer's `decision_id` to part them again.
   */
  "POST /api/graph/merge": {
    body: EntityMerge;
    answer: GraphWrite;
  };
  /**
   * One entity is two. The answer has the new one, and a `decision_id` to undo it with.
   */
  "POST /api/graph/split": {
    body: EntitySplit;
    answer: GraphWrite;
  };
  /**
   * Every rule of the schema that the graph breaks.
   */
  "GET /api/graph/validate": {
    answer: Validation;
  };
  /**
   * Without an `entity`, the best connected part of the whole graph.
   */
  "GET /api/graph/neighbours": {
    query?: {
      entity?: string | null;
      depth?: number;
      relation?: string | null;
      /**
       * The most nodes to return.
       */
      limit?: number;
    };
    answer: Subgraph;
  };
  /**
   * The tasks of a project or goal, and of whatever is part of it.
   */
  "GET /api/graph/tasks": {
    query: {
      project: string;
      status?: string | null;
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_Entity_;
  };
  /**
   * Chains along `depends_on` and `blocks`: what it waits for, or what waits for it.
   */
  "GET /api/graph/dependencies": {
    query: {
      entity: string;
      direction?: "needs" | "needed_by";
      /**
       * The most nodes to return.
       */
      limit?: number;
    };
    answer: Dependencies;
  };
  /**
   * Answers once the files are on disk. Nothing in them becomes memory before a commit.
   */
  "POST /api/harvest/preview": {
    query?: {
      /**
       * Whose memories to take from a dump.
       */
      user?: string | null;
      /**
       * Give each user of a dump their own workspace.
       */
      per_user?: boolean;
      /**
       * The owner's names in them.
       *
       * @maxItems 20
       */
      me?: string[];
      /**
       * Whether a sheet has a header.
       */
      header?: boolean | null;
      /**
       * How 01/02/2024 is meant.
       */
      day_first?: boolean | null;
      encoding?: string | null;
      /**
       * Add the files to this import.
       */
      retry?: string | null;
      /**
       * NAME=ROLE, for a column of a sheet.
       */
      column?: string[];
    };
    body:
      | {
          /**
           * A format, for content that fits two.
           */
          source?: string | null;
          /**
           * A file's text, or its parsed JSON.
           */
          data?: {
            [k: string]: unknown;
          };
          /**
           * What to call `data`.
           */
          name?: string | null;
          /**
           * A file or folder on the server, in place of `data`.
           */
          path?: string | null;
        }
      | FormData;
    answer: ImportAnswer;
  };
  /**
   * Newest first. Others than reviewers see only their own.
   */
  "GET /api/harvest/imports": {
    query?: {
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_Import_;
  };
  "GET /api/harvest/imports/{import_id}": {
    path: {
      import_id: string;
    };
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    answer: ImportAnswer;
  };
  /**
   * Delete all of it that is neither committed nor rejected.
   */
  "DELETE /api/harvest/imports/{import_id}": {
    path: {
      import_id: string;
    };
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    answer: unknown;
  };
  /**
   * With `per_user`: the import that it made in each user's workspace.
   */
  "GET /api/harvest/imports/{import_id}/users": {
    path: {
      import_id: string;
    };
    query?: {
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_Import_;
  };
  "GET /api/harvest/imports/{import_id}/items": {
    path: {
      import_id: string;
    };
    query?: {
      /**
       * Words that the claim, its title or its file must hold.
       */
      q?: string | null;
      category?: Category | null;
      source?: string | null;
      band?: ("high" | "medium" | "low" | "unknown") | null;
      min_confidence?: number | null;
      caution?: Caution | null;
      duplicate?: boolean | null;
      selected?: boolean | null;
      state?: ("open" | "committed" | "rejected") | null;
      limit?: number;
      cursor?: string | null;
      offset?: number;
    };
    answer: ItemPage;
  };
  "PATCH /api/harvest/imports/{import_id}/items/{item_id}": {
    path: {
      import_id: string;
      item_id: string;
    };
    body: ItemEdit;
    answer: ItemAnswer;
  };
  "POST /api/harvest/imports/{import_id}/selection": {
    path: {
      import_id: string;
    };
    body: SelectionRequest;
    answer: ImportAnswer;
  };
  /**
   * They are never asked again from the same source. Each is a decision that can be undone.
   */
  "POST /api/harvest/imports/{import_id}/reject": {
    path: {
      import_id: string;
    };
    body: RejectRequest;
    answer: ImportAnswer;
  };
  /**
   * Commit the open items among those named. 202 if it is still going on after `wait`.
   */
  "POST /api/harvest/commit": {
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    body: CommitRequest;
    answer: ImportAnswer;
  };
  /**
   * Return all that it committed to the preview. 409 names a decision that depends on it.
   */
  "POST /api/harvest/imports/{import_id}/undo": {
    path: {
      import_id: string;
    };
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    answer: ImportAnswer;
  };
  /**
   * Stop what is under way. What was extracted stays a preview; what was committed stays.
   */
  "POST /api/harvest/imports/{import_id}/cancel": {
    path: {
      import_id: string;
    };
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    answer: ImportAnswer;
  };
  /**
   * Read failed paths again, and extract again what the workers gave up on.
   */
  "POST /api/harvest/imports/{import_id}/retry": {
    path: {
      import_id: string;
    };
    answer: ImportAnswer;
  };
  "GET /api/harvest/sources": {
    query?: {
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_KnownSource_;
  };
  "PATCH /api/harvest/sources/{source_id}": {
    path: {
      source_id: string;
    };
    body: SourceEdit;
    answer: KnownSource;
  };
  /**
   * Take it off the list. Its imports and their memories stay.
   */
  "DELETE /api/harvest/sources/{source_id}": {
    path: {
      source_id: string;
    };
    answer: unknown;
  };
  /**
   * Read it again, as a new import of only what is new.
   */
  "POST /api/harvest/sources/{source_id}/sync": {
    path: {
      source_id: string;
    };
    answer: ImportAnswer;
  };
  /**
   * IMPORT_PROGRESS for each import that moves, or only for `import_id`, beginning with now.
   */
  "GET /api/harvest/progress": {
    query?: {
      import_id?: string | null;
    };
    answer: unknown;
  };
  "GET /api/mirror": {
    answer: MirrorAnswer;
  };
  /**
   * Keep the workspace as Markdown files. `wait` holds the answer until they are written.
   */
  "PUT /api/mirror": {
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    body?: MirrorOptions | null;
    answer: MirrorAnswer;
  };
  /**
   * Its files stay as they are, until something in the workspace is erased.
   */
  "DELETE /api/mirror": {
    answer: MirrorAnswer;
  };
  /**
   * Keep the approved rules in a marked block of a file, whose edits come back as proposals.
   */
  "PUT /api/mirror/rules": {
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    body: RulesFile;
    answer: MirrorAnswer;
  };
  "GET /api/palaces": {
    query?: {
      limit?: number | null;
      cursor?: string | null;
    };
    answer: Page_Palace_;
  };
  "POST /api/palaces": {
    body: Plan;
    answer: PalaceChanged;
  };
  /**
   * Here and below, `palace` is an id or a name.
   */
  "GET /api/palaces/{palace}": {
    path: {
      palace: string;
    };
    answer: PalaceAnswer;
  };
  /**
   * Replace its name, rooms and paths. 409 if `version` is stale.
   */
  "PUT /api/palaces/{palace}": {
    path: {
      palace: string;
    };
    body: Revision;
    answer: PalaceChanged;
  };
  /**
   * Its memories stay.
   */
  "DELETE /api/palaces/{palace}": {
    path: {
      palace: string;
    };
    answer: Decided;
  };
  "POST /api/palaces/{palace}/place": {
    path: {
      palace: string;
    };
    body: Placement;
    answer: PalaceChanged;
  };
  /**
   * Recall its memories room by room: along a path, or else through every room.
   */
  "GET /api/palaces/{palace}/walk": {
    path: {
      palace: string;
    };
    query?: {
      path?: string | null;
      /**
       * Look without counting it as a recall.
       */
      peek?: boolean;
    };
    answer: Walk;
  };
  /**
   * HIGH first. Within a risk level: by priority, then longest waiting, and deferred last.
   */
  "GET /api/mrq/pending": {
    query?: {
      deferred?: boolean;
      limit?: number;
      cursor?: string | null;
      q?: string | null;
      risk_level?: RiskLevel | null;
      tag?: string | null;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      source_kind?: SourceKind | null;
      agent_id?: string | null;
      ref?: string | null;
      entity?: string | null;
      entity_id?: string | null;
      perspective_id?: string | null;
      since?: string | null;
      until?: string | null;
    };
    answer: Page_MemoryProposal_;
  };
  "GET /api/mrq/deferred": {
    query?: {
      limit?: number;
      cursor?: string | null;
      q?: string | null;
      risk_level?: RiskLevel | null;
      tag?: string | null;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      source_kind?: SourceKind | null;
      agent_id?: string | null;
      ref?: string | null;
      entity?: string | null;
      entity_id?: string | null;
      perspective_id?: string | null;
      since?: string | null;
      until?: string | null;
    };
    answer: Page_MemoryProposal_;
  };
  /**
   * What flowed through as passing or uncertain. Approve, edit or reject it after the fact.
   */
  "GET /api/mrq/low-confidence": {
    query?: {
      limit?: number;
      cursor?: string | null;
      q?: string | null;
      risk_level?: RiskLevel | null;
      tag?: string | null;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      source_kind?: SourceKind | null;
      agent_id?: string | null;
      ref?: string | null;
      entity?: string | null;
      entity_id?: string | null;
      perspective_id?: string | null;
      since?: string | null;
      until?: string | null;
    };
    answer: Page_MemoryProposal_;
  };
  /**
   * All that was committed without a person, whether by risk, policy, rule or quorum.
   */
  "GET /api/mrq/unreviewed": {
    query?: {
      limit?: number;
      cursor?: string | null;
      q?: string | null;
      risk_level?: RiskLevel | null;
      tag?: string | null;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      source_kind?: SourceKind | null;
      agent_id?: string | null;
      ref?: string | null;
      entity?: string | null;
      entity_id?: string | null;
      perspective_id?: string | null;
      since?: string | null;
      until?: string | null;
    };
    answer: Page_MemoryProposal_;
  };
  /**
   * Tombstones: what was dismissed, rejected or retracted, and can be restored.
   */
  "GET /api/mrq/dismissed": {
    query?: {
      limit?: number;
      cursor?: string | null;
      q?: string | null;
      risk_level?: RiskLevel | null;
      tag?: string | null;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      source_kind?: SourceKind | null;
      agent_id?: string | null;
      ref?: string | null;
      entity?: string | null;
      entity_id?: string | null;
      perspective_id?: string | null;
      since?: string | null;
      until?: string | null;
    };
    answer: Page_MemoryProposal_;
  };
  /**
   * How much a whole view holds, and with `versions`, what. `pending` is what is not deferred.
   */
  "GET /api/mrq/outline": {
    query?: {
      view?: "pending" | "deferred" | "low-confidence" | "unreviewed" | "dismissed";
      versions?: boolean;
      limit?: number | null;
      cursor?: string | null;
      q?: string | null;
      risk_level?: RiskLevel | null;
      tag?: string | null;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      source_kind?: SourceKind | null;
      agent_id?: string | null;
      ref?: string | null;
      entity?: string | null;
      entity_id?: string | null;
      perspective_id?: string | null;
      since?: string | null;
      until?: string | null;
    };
    answer: Page_Group_;
  };
  /**
   * The newest 200 pending proposals in groups of similar ones, largest first.
   *
   * Without `singles`, the groups of two or more are sought in the whole queue.
   */
  "GET /api/mrq/clusters": {
    query?: {
      singles?: boolean;
      /**
       * `key:value`. If repeated, all must be there.
       */
      label?: string[] | null;
      limit?: number | null;
      cursor?: string | null;
    };
    answer: Clusters;
  };
  /**
   * How much waits and since when, without any text. Any role may ask.
   */
  "GET /api/mrq/counts": {
    answer: QueueCounts;
  };
  /**
   * For each step from `since` on, the claims that arrived and what became of them.
   */
  "GET /api/mrq/flow": {
    query: {
      since: string;
      /**
       * The length of a step.
       */
      hours?: number;
      steps?: number;
      limit?: number | null;
      cursor?: string | null;
    };
    answer: Page_FlowStep_;
  };
  "GET /api/mrq/proposals/{proposal_id}": {
    path: {
      proposal_id: string;
    };
    answer: ProposalAnswer;
  };
  /**
   * Commit it, beside anything that it conflicts with. Or confirm its memory.
   */
  "POST /api/mrq/proposals/{proposal_id}/approve": {
    path: {
      proposal_id: string;
    };
    body?: DecisionOptions | null;
    answer: Decided;
  };
  /**
   * Refuse it, with an optional `reason`. Or withdraw its memory.
   */
  "POST /api/mrq/proposals/{proposal_id}/reject": {
    path: {
      proposal_id: string;
    };
    body?: DecisionOptions | null;
    answer: Decided;
  };
  /**
   * Commit it with `new_text`, `new_confidence`, `metadata` or `valid_until`.
   */
  "POST /api/mrq/proposals/{proposal_id}/edit": {
    path: {
      proposal_id: string;
    };
    body?: DecisionOptions | null;
    answer: Decided;
  };
  /**
   * Keep it in the queue, but last, until `wake_at` if that is given.
   */
  "POST /api/mrq/proposals/{proposal_id}/defer": {
    path: {
      proposal_id: string;
    };
    body?: DecisionOptions | null;
    answer: Decided;
  };
  /**
   * Commit it in place of `claim_ids`, by default its conflicts.
   */
  "POST /api/mrq/proposals/{proposal_id}/supersede": {
    path: {
      proposal_id: string;
    };
    body?: DecisionOptions | null;
    answer: Decided;
  };
  /**
   * Leave it uncommitted, and put its conflict on record for later.
   */
  "POST /api/mrq/proposals/{proposal_id}/contradict": {
    path: {
      proposal_id: string;
    };
    body?: DecisionOptions | null;
    answer: Decided;
  };
  /**
   * Say that `claim_ids`, by default its conflicts, hold together with it.
   */
  "POST /api/mrq/proposals/{proposal_id}/compatible": {
    path: {
      proposal_id: string;
    };
    body?: DecisionOptions | null;
    answer: Decided;
  };
  /**
   * Take it out of the queue, leaving a tombstone that can be restored.
   */
  "POST /api/mrq/proposals/{proposal_id}/dismiss": {
    path: {
      proposal_id: string;
    };
    body?: DecisionOptions | null;
    answer: Decided;
  };
  /**
   * Replace it with a waiting proposal for each of `texts`.
   */
  "POST /api/mrq/proposals/{proposal_id}/split": {
    path: {
      proposal_id: string;
    };
    body?: DecisionOptions | null;
    answer: Decided;
  };
  /**
   * Put a dismissed, rejected, merged or contradicted one back in the queue.
   */
  "POST /api/mrq/proposals/{proposal_id}/restore": {
    path: {
      proposal_id: string;
    };
    body?: DecisionOptions | null;
    answer: Decided;
  };
  /**
   * One decision for each proposal. One that fails leaves the others alone.
   */
  "POST /api/mrq/batch": {
    body: BatchRequest;
    answer: BatchResult;
  };
  /**
   * Decide several proposals as one. To commit them, the first absorbs the others.
   */
  "POST /api/mrq/clusters/decide": {
    body: ClusterRequest;
    answer: Decided;
  };
  /**
   * Newest first.
   */
  "GET /api/mrq/decisions": {
    query?: {
      limit?: number;
      cursor?: string | null;
      decision?: Action | null;
      decided_by?: DecidedBy | null;
      actor?: string | null;
      on_behalf_of?: string | null;
      proposal_id?: string | null;
      batch_id?: string | null;
      undone?: boolean | null;
      since?: string | null;
      until?: string | null;
    };
    answer: Page_MemoryDecision_;
  };
  /**
   * Reverse a decision, or a whole batch by its id. 409 names a later one that depends on it.
   */
  "POST /api/mrq/decisions/{decision_id}/undo": {
    path: {
      decision_id: string;
    };
    body?: OnBehalf | null;
    answer: Decided;
  };
  "GET /api/mrq/contradictions": {
    query?: {
      status?: "open" | "resolved";
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_Contradiction_;
  };
  /**
   * How many are open.
   */
  "GET /api/mrq/contradictions/count": {
    answer: Count;
  };
  /**
   * Keep one side or both. The other is superseded if it was a memory, else rejected.
   */
  "POST /api/mrq/contradictions/{contradiction_id}/resolve": {
    path: {
      contradiction_id: string;
    };
    body: Resolution;
    answer: Decided;
  };
  "GET /api/mrq/rules": {
    query?: {
      limit?: number | null;
      cursor?: string | null;
    };
    answer: Page_Rule_;
  };
  "POST /api/mrq/rules/{rule_id}/accept": {
    path: {
      rule_id: string;
    };
    answer: RuleAnswer;
  };
  /**
   * Revoke a rule, or decline an offer.
   */
  "POST /api/mrq/rules/{rule_id}/revoke": {
    path: {
      rule_id: string;
    };
    answer: RuleAnswer;
  };
  "GET /api/mrq/hold-rules": {
    query?: {
      limit?: number | null;
      cursor?: string | null;
    };
    answer: Page_HoldRule_;
  };
  /**
   * Make claims wait. It also raises those that wait already; what is committed stays.
   *
   * With `dry_run` nothing is kept, and the answer shows what it would have caught so far.
   */
  "POST /api/mrq/hold-rules": {
    query?: {
      dry_run?: boolean;
    };
    body: HoldRequest;
    answer: HoldResult;
  };
  /**
   * Those that a rule can name.
   */
  "GET /api/mrq/hold-rules/themes": {
    query?: {
      limit?: number | null;
      cursor?: string | null;
    };
    answer: PageStr_;
  };
  /**
   * What it held keeps waiting, at the risk that it has without the rule.
   */
  "DELETE /api/mrq/hold-rules/{rule_id}": {
    path: {
      rule_id: string;
    };
    answer: Removed;
  };
  /**
   * Newest first. One whose subject names no workspace is in `default`.
   */
  "GET /api/dead-letters": {
    query?: {
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_DeadLetter_;
  };
  "GET /api/dead-letters/{letter_id}": {
    path: {
      letter_id: string;
    };
    answer: LetterAnswer;
  };
  /**
   * Put a valid submission in place of its body.
   */
  "PUT /api/dead-letters/{letter_id}": {
    path: {
      letter_id: string;
    };
    body: Submission;
    answer: LetterAnswer;
  };
  /**
   * Take it in as from its producer: as it is kept, or with this body, or `into` a workspace.
   */
  "POST /api/dead-letters/{letter_id}/replay": {
    path: {
      letter_id: string;
    };
    query?: {
      into?: string | null;
    };
    body?: Submission | null;
    answer: Accepted;
  };
  /**
   * Newest first. With `q` or `batch_id`, a batch's decisions are listed singly.
   *
   * `undoable` leaves only your own decisions that stand.
   */
  "GET /api/mrq/history": {
    query?: {
      q?: string | null;
      batch_id?: string | null;
      decision?: Action | null;
      decided_by?: DecidedBy | null;
      since?: string | null;
      undoable?: boolean;
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_HistoryEntry_;
  };
  /**
   * By the id of a decision or of a batch.
   */
  "GET /api/mrq/history/{decision_id}": {
    path: {
      decision_id: string;
    };
    answer: HistoryEntry;
  };
  "GET /api/pause": {
    answer: Pause;
  };
  "PUT /api/pause": {
    body: PauseRequest;
    answer: Pause;
  };
  /**
   * A pause of every workspace ends only with `everywhere`.
   */
  "DELETE /api/pause": {
    query?: {
      everywhere?: boolean;
    };
    answer: Pause;
  };
  /**
   * Act on "remember…", "forget…", "what do I know about…", "link X to Y" and the like.
   *
   * The phrase must be how a person's own words begin.
   */
  "POST /api/triggers": {
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    body: Utterance;
    answer: Reaction;
  };
  /**
   * Archive faded trivia, merge repeats, and list what needs a person. Any role may dry-run.
   */
  "POST /api/upkeep/hygiene": {
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
      dry_run?: boolean;
    };
    body?: UpkeepOptions | null;
    answer: Reported;
  };
  /**
   * Read the memories since the last reflection. All that it finds waits for a reviewer.
   */
  "POST /api/upkeep/reflect": {
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
      dry_run?: boolean;
    };
    body?: UpkeepOptions | null;
    answer: Reported;
  };
  "GET /api/upkeep/health": {
    answer: HealthAnswer;
  };
  /**
   * Newest first, each with what has become of its proposals.
   */
  "GET /api/upkeep/runs": {
    query?: {
      kind?: Chore | null;
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_Report_;
  };
  "GET /api/upkeep/runs/{run_id}": {
    path: {
      run_id: string;
    };
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    answer: Reported;
  };
  /**
   * The caller's own.
   */
  "GET /api/state": {
    answer: WorkingState;
  };
  /**
   * Replace the caller's own. It is on disk before the answer.
   */
  "PUT /api/state": {
    body: WorkingState;
    answer: WorkingState;
  };
  /**
   * Every agent's, the latest first.
   */
  "GET /api/states": {
    query?: {
      limit?: number | null;
      cursor?: string | null;
    };
    answer: Page_WorkingState_;
  };
  /**
   * Send each line through the gate as a claim.
   */
  "POST /api/state/propose": {
    query?: {
      /**
       * Seconds to wait for it to finish.
       */
      wait?: number;
    };
    body?: StateProposal | null;
    answer: IngestAnswer;
  };
  "GET /api/audit": {
    query?: {
      type?: string | null;
      order?: "asc" | "desc";
      /**
       * Only events after this id; 410 if unknown.
       */
      after?: number | null;
      /**
       * All that the token reaches.
       */
      all_workspaces?: boolean;
      limit?: number;
      cursor?: string | null;
    };
    answer: Page_Event_;
  };
  /**
   * Events from now on, or from `after` an id; and the counts of each queue that changes.
   *
   * `Last-Event-ID` outranks `after`, since a browser reconnects to the address that it first had.
   */
  "GET /api/events": {
    query?: {
      /**
       * Only events after this id; 410 if unknown.
       */
      after?: number | null;
      /**
       * All that the token reaches.
       */
      all_workspaces?: boolean;
    };
    answer: unknown;
  };
  "GET /healthz": {
    answer: {
      [k: string]: string;
    };
  };
  /**
   * 200 once the whole pipeline runs, even if degraded. Until then 503 names what is missing.
   */
  "GET /readyz": {
    answer: Readiness;
  };
  /**
   * For Prometheus. It needs no token, so it names no workspace.
   */
  "GET /metrics": {
    answer: unknown;
  };
  /**
   * The public NATS subjects. `/openapi.json` describes the HTTP API.
   */
  "GET /asyncapi.json": {
    answer: {
      [k: string]: unknown;
    };
  };
  "GET /api/status": {
    answer: ServiceStatus;
  };
}
/**
 * The body of `POST /api/ingest` and of a message on `memwarden.ingest.<workspace>`.
 */
export interface Submission {
  text?: string | null;
  messages?: Message[] | null;
  claims?: StatedClaim[] | null;
  speaker?: string | null;
  said_at?: string | null;
  perspective_id?: string | null;
  source?: Origin;
  /**
   * @maxItems 32
   */
  tags?: string[];
  labels?: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[^:\x00-\x1f\x7f]{1,64}$".
     */
    [k: string]: string;
  };
  /**
   * It was asked for, so decay never archives it.
   */
  keep?: boolean;
  /**
   * It takes the place of earlier ones with its `source.ref`.
   */
  replaces?: boolean;
  /**
   * In place of content: take back those with its `source.ref`.
   */
  retract?: boolean;
}
/**
 * A provider's further fields are passed over.
 */
export interface Message {
  role: "user" | "assistant" | "system" | "developer" | "tool" | "function";
  /**
   * Text, or parts of which the text is read.
   */
  content?:
    | string
    | (
        | string
        | {
            [k: string]: unknown;
          }
      )[]
    | null;
  /**
   * The speaker, if users have several names.
   */
  name?: string | null;
  speaker?: string | null;
  said_at?: string | null;
  ref?: string | null;
}
export interface StatedClaim {
  text: string;
  confidence?: number | ("high" | "medium" | "low") | null;
  /**
   * Whom it is about: a name or an id.
   */
  entity?: string | null;
  /**
   * The passage that it came from.
   */
  excerpt?: string | null;
  /**
   * Why it was inferred.
   */
  reasoning?: string | null;
  valid_from?: string | null;
  valid_until?: string | null;
  /**
   * `core` and `vault` always wait.
   */
  store?: Store | null;
  expires_at?: string | null;
  /**
   * @maxItems 32
   */
  tags?: string[];
  /**
   * The person's exact words that it rests on, if there are any.
   */
  quote?: string | null;
}
export interface Origin {
  kind?: SourceKind;
  ref?: string | null;
  agent_id?: string | null;
}
export interface Accepted {
  ingest: Receipt;
}
/**
 * Proof that a submission is on disk.
 */
export interface Receipt {
  id: string;
  status: IngestStatus;
}
export interface Page_Ingest_ {
  items: Ingest[];
  next_cursor: string | null;
}
export interface Ingest {
  id: string;
  status: IngestStatus;
  proposals: MemoryProposal[];
  /**
   * How much was not kept, by reason.
   */
  skipped: {
    [k: string]: number;
  };
  /**
   * A model or the LLM endpoint was missing.
   */
  degraded: boolean;
  error: string | null;
  message_id: string | null;
  ref: string | null;
  replaces: boolean;
  /**
   * Until it has finished.
   */
  progress: IngestProgress | null;
  labels: {
    [k: string]: string;
  };
  created_at: string;
  finished_at: string | null;
}
export interface MemoryProposal {
  id: string;
  workspace: string;
  submission_id: string;
  entity_id: string;
  entity_name: string;
  claim_text: string;
  perspective_id: string;
  /**
   * All that hold it, its own first.
   */
  perspectives: string[];
  speaker: string | null;
  said_at: string | null;
  confidence: number;
  kind: ClaimKind;
  temporal_context: TemporalContext;
  /**
   * If its sender stated it.
   */
  valid_from: string | null;
  /**
   * If its sender asked for one.
   */
  store: string | null;
  /**
   * When it says that it ends.
   */
  valid_until: string | null;
  expires_at: string | null;
  source_excerpt: string;
  sources: Source[];
  /**
   * What it refines, or a draft rests on.
   */
  cites: Citation[];
  reasoning: string;
  metadata: Metadata;
  /**
   * Of its sources; the first wins.
   */
  labels: {
    [k: string]: string;
  };
  sensitivity: Sensitivity;
  unchecked: Unchecked | null;
  risk_level: RiskLevel;
  risk_reasons: string[];
  conflicts: ConflictingClaim[];
  affected_claim_ids: string[];
  similar: SimilarMemory[];
  /**
   * From 0 to 100, within its risk level.
   */
  priority: number;
  priority_reasons: string[];
  atomicity_warning: string | null;
  suggestion: Suggestion | null;
  status: ProposalStatus;
  /**
   * The memory that it became.
   */
  claim_id: string | null;
  /**
   * The memory or proposal it joined.
   */
  duplicate_of: string | null;
  /**
   * The latest decision that stands.
   */
  decision_id: string | null;
  wake_at: string | null;
  version: number;
  created_at: string;
}
/**
 * The days that a claim speaks of, both included. An open or unknown side is null.
 */
export interface TemporalContext {
  start: string | null;
  end: string | null;
  precision: "day" | "week" | "month" | "season" | "year" | "unknown";
}
/**
 * Where a claim was said.
 */
export interface Source {
  kind: SourceKind;
  ref: string | null;
  /**
   * Of the imported conversation or document.
   */
  title: string | null;
  agent_id: string | null;
  speaker: string | null;
  perspective_id: string;
  said_at: string | null;
  excerpt: string;
  /**
   * The supporting words: `excerpt[start:end]`, in code points.
   *
   * @minItems 2
   * @maxItems 2
   */
  span: [number, number];
  /**
   * Where the excerpt starts in the redacted message.
   */
  offset: number;
  /**
   * On a reviewer's card.
   */
  quote: Quote | null;
  proposal_id: string;
  submission_id: string;
  labels: {
    [k: string]: string;
  };
}
/**
 * The person's words that an agent gave as its grounds.
 */
export interface Quote {
  /**
   * Whether the hook has stored a turn that holds them.
   */
  typed: boolean;
  excerpt: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  span: [number, number];
}
/**
 * A memory that a claim was drawn from.
 */
export interface Citation {
  id: string;
  text: string;
  /**
   * Committing the claim supersedes it.
   */
  replaces: boolean;
}
export interface Metadata {
  subtype: Subtype;
  title: string;
  keywords: string[];
  themes: string[];
  tags: string[];
  repo: string | null;
  /**
   * In a project: once approved, it holds in the others too.
   */
  everywhere: boolean | null;
}
/**
 * The other side of a conflict: a live memory or a waiting proposal.
 */
export interface ConflictingClaim {
  id: string;
  text: string;
  kind: "contradiction" | "update";
  is_memory: boolean;
  perspective_id: string;
  said_at: string | null;
  /**
   * If the words show it.
   */
  disagreement: Disagreement | null;
}
/**
 * The one thing for which two claims give different values.
 */
export interface Disagreement {
  /**
   * The other claim, with a gap where its value stands.
   */
  about: string;
  theirs: string;
  ours: string;
}
export interface SimilarMemory {
  id: string;
  text: string;
  score: number;
}
/**
 * What a reviewer will probably want to do. It is advice, and is never applied.
 */
export interface Suggestion {
  action: "approve" | "edit" | "supersede" | "contradict" | "split" | "reject" | "dismiss";
  reason: string;
  /**
   * A better wording. With `supersede`, one that keeps the older claim's detail.
   */
  text: string | null;
  /**
   * The claims that a compound would split into.
   */
  parts: string[];
}
export interface IngestProgress {
  ingest_id: string;
  message_id: string | null;
  status: IngestStatus;
  /**
   * The turns whose claims are all through the gate.
   */
  done: number;
  total: number;
  /**
   * From 0 to 1.
   */
  share: number;
  /**
   * At the pace so far.
   */
  seconds_left: number | null;
}
export interface IngestAnswer {
  ingest: Ingest;
}
export interface Page_KeptTurn_ {
  items: KeptTurn[];
  next_cursor: string | null;
}
/**
 * A turn of a submission as it lies in the ledger, whether or not a claim came of it.
 */
export interface KeptTurn {
  position: number;
  role: "user" | "assistant" | "system" | "tool";
  speaker: string | null;
  content: string;
}
/**
 * Words of a submission that the reader passed over.
 */
export interface Quotation {
  quote: string;
  /**
   * By default, the first that holds them.
   */
  turn?: number | null;
}
export interface Proposed {
  proposal: MemoryProposal;
}
/**
 * A person's prompt, the assistant's reply that came before it, or both.
 */
export interface Exchange {
  /**
   * Names the conversation, as HOST:SESSION.
   */
  ref?: string;
  /**
   * Tells a repeat.
   */
  id?: string | null;
  reply?: string | null;
  prompt?: string | null;
  said_at?: string | null;
}
export interface Taken {
  ingest: Receipt | null;
}
export interface BriefingRequest {
  prompt?: string;
  /**
   * Add the standing rules and the working state.
   */
  start?: boolean;
  /**
   * A person will see the `notice`.
   */
  attended?: boolean;
  /**
   * Whose working state; for a reviewer.
   */
  agent?: string | null;
  /**
   * Further workspaces of the same project.
   *
   * @maxItems 100
   */
  also?: string[];
  /**
   * Workspaces to read what was approved in.
   *
   * @maxItems 100
   */
  shared?: string[];
  /**
   * All that earlier answers had in `told`.
   *
   * @maxItems 10000
   */
  known?: string[];
}
export interface Briefing {
  /**
   * For the agent. It never holds what waits.
   */
  context: string;
  /**
   * For the person only.
   */
  notice: string;
  told: string[];
}
export interface SearchResults {
  pending: number;
  oldest_pending_at: string | null;
  /**
   * How long it has waited.
   */
  oldest_pending_seconds: number | null;
  items: Hit[];
  next_cursor: string | null;
  /**
   * Some or all memories could be searched by words only.
   */
  degraded: boolean;
}
export interface Hit {
  id: string;
  text: string;
  /**
   * For a prompt: with who said it, and when.
   */
  line: string;
  proposal_id: string;
  entity_id: string;
  entity_name: string;
  perspective_id: string;
  /**
   * All that hold it, its own first.
   */
  perspectives: string[];
  /**
   * Who "I" is; null for the owner.
   */
  speaker: string | null;
  kind: ClaimKind;
  confidence: number;
  confidence_level: "high" | "medium" | "low" | "unknown";
  review_status: ReviewStatus;
  reviewed_by: string | null;
  reviewed_at: string | null;
  /**
   * Unreviewed, but committed by something the owner chose.
   */
  trusted: boolean;
  /**
   * A correction waits for review.
   */
  disputed: boolean;
  state: MemoryState;
  temporal_context: TemporalContext;
  valid_from: string | null;
  valid_until: string | null;
  expires_at: string | null;
  superseded_by: string | null;
  store: Store;
  /**
   * From 0 to 1; it fades with disuse.
   */
  relevance: number;
  metadata: Metadata;
  /**
   * Of its sources; the first wins.
   */
  labels: {
    [k: string]: string;
  };
  /**
   * Similar memories.
   */
  links: string[];
  sources: Source[];
  /**
   * The memories that it was drawn from.
   */
  cites: Citation[];
  version: number;
  created_at: string;
  score: number;
  /**
   * Where it is kept, if it holds in every project and you review them all.
   */
  origin: string | null;
  explanation: Explanation | null;
}
/**
 * `score` is the sum of `parts`, multiplied by each of `factors`.
 */
export interface Explanation {
  parts: {
    [k: string]: number;
  };
  factors: {
    [k: string]: number;
  };
  /**
   * The words of the query that this memory has.
   */
  matched: string[];
  /**
   * In meaning, from 0 to 1; null if not known.
   */
  similarity: number | null;
}
export interface Search {
  q: string;
}
export interface SaidResults {
  items: SaidTurn[];
  next_cursor: string | null;
  /**
   * Some turns were not searched by meaning.
   */
  degraded: boolean;
}
export interface SaidTurn {
  text: string;
  ref: string | null;
  role: "user" | "assistant" | "system" | "tool";
  speaker: string | null;
  said_at: string | null;
  submission_id: string;
  /**
   * With `submission_id`, what a proposal is made from.
   */
  position: number;
  /**
   * The part that matches best, in code points.
   *
   * @minItems 2
   * @maxItems 2
   */
  span: [number, number];
  /**
   * What came of it.
   */
  claims: TurnClaim[];
  /**
   * How much of it gave no claim, by reason.
   */
  skipped: {
    [k: string]: number;
  };
  score: number | null;
}
export interface TurnClaim {
  /**
   * Of the memory, or else of the proposal.
   */
  id: string;
  text: string;
  state: ClaimState;
}
export interface Context {
  pending: number;
  oldest_pending_at: string | null;
  /**
   * How long it has waited.
   */
  oldest_pending_seconds: number | null;
  /**
   * Marked so that it is never ingested; empty if nothing fits.
   */
  text: string;
  /**
   * An estimate that errs on the high side.
   */
  tokens: number;
  memory_ids: string[];
  /**
   * Pinned and core memories that the budget left out.
   */
  omitted: number;
}
export interface Page_Memory_ {
  items: Memory[];
  next_cursor: string | null;
}
export interface Memory {
  id: string;
  text: string;
  /**
   * For a prompt: with who said it, and when.
   */
  line: string;
  proposal_id: string;
  entity_id: string;
  entity_name: string;
  perspective_id: string;
  /**
   * All that hold it, its own first.
   */
  perspectives: string[];
  /**
   * Who "I" is; null for the owner.
   */
  speaker: string | null;
  kind: ClaimKind;
  confidence: number;
  confidence_level: "high" | "medium" | "low" | "unknown";
  review_status: ReviewStatus;
  reviewed_by: string | null;
  reviewed_at: string | null;
  /**
   * Unreviewed, but committed by something the owner chose.
   */
  trusted: boolean;
  /**
   * A correction waits for review.
   */
  disputed: boolean;
  state: MemoryState;
  temporal_context: TemporalContext;
  valid_from: string | null;
  valid_until: string | null;
  expires_at: string | null;
  superseded_by: string | null;
  store: Store;
  /**
   * From 0 to 1; it fades with disuse.
   */
  relevance: number;
  metadata: Metadata;
  /**
   * Of its sources; the first wins.
   */
  labels: {
    [k: string]: string;
  };
  /**
   * Similar memories.
   */
  links: string[];
  sources: Source[];
  /**
   * The memories that it was drawn from.
   */
  cites: Citation[];
  version: number;
  created_at: string;
}
export interface MemoryAnswer {
  memory: Memory;
}
/**
 * Fields that are left out stay as they are. A null clears either of the two times.
 */
export interface MemoryEdit {
  /**
   * The user for whom a backend acts. The history names both.
   */
  on_behalf_of?: string | null;
  /**
   * The version seen; 409 if it is stale.
   */
  version?: number | null;
  reason?: string | null;
  text?: string | null;
  confidence?: number | null;
  metadata?: MetadataEdit | null;
  store?: Store | null;
  /**
   * Into the vault, or back out of it.
   */
  pinned?: boolean | null;
  /**
   * A current memory that takes its place. Send it by itself.
   */
  superseded_by?: string | null;
  expires_at?: string | null;
  valid_until?: string | null;
}
/**
 * Fields that are left out stay as they are. An empty `repo` clears it.
 */
export interface MetadataEdit {
  subtype?: Subtype | null;
  title?: string | null;
  keywords?: string[] | null;
  themes?: string[] | null;
  tags?: string[] | null;
  repo?: string | null;
  everywhere?: boolean | null;
}
export interface MemoryChanged {
  memory: Memory;
  decision: MemoryDecision;
  success: true;
}
export interface MemoryDecision {
  id: string;
  proposal_id: string | null;
  decision: Action;
  decided_by: DecidedBy;
  actor: string;
  on_behalf_of: string | null;
  reason: string | null;
  edited_text: string | null;
  edited_confidence: number | null;
  timestamp: string;
  /**
   * What the proposal said.
   */
  claim_text: string | null;
  /**
   * The memory made or changed.
   */
  claim_id: string | null;
  superseded_ids: string[];
  /**
   * Replaced claims whose words it took.
   */
  merged_ids: string[];
  absorbed_ids: string[];
  /**
   * The proposals that a split made.
   */
  part_ids: string[];
  linked_ids: string[];
  /**
   * Linked memories that gained terms.
   */
  enriched_ids: string[];
  batch_id: string | null;
  undone_at: string | null;
  undone_by: string | null;
  undone_on_behalf_of: string | null;
}
/**
 * What every change to a memory may say.
 */
export interface MemoryChange {
  /**
   * The user for whom a backend acts. The history names both.
   */
  on_behalf_of?: string | null;
  /**
   * The version seen; 409 if it is stale.
   */
  version?: number | null;
  reason?: string | null;
}
export interface Page_Step_ {
  items: Step[];
  next_cursor: string | null;
}
/**
 * One thing that happened to a memory.
 */
export interface Step {
  type:
    | "said"
    | "repeated"
    | "committed"
    | "confirmed"
    | "edited"
    | "changed"
    | "superseded"
    | "archived"
    | "restored"
    | "withdrawn"
    | "expired"
    | "contradicted"
    | "decided"
    | "undone";
  timestamp: string;
  actor: string;
  on_behalf_of: string | null;
  /**
   * What the memory then said, if you may see.
   */
  text: string | null;
  decision_id: string | null;
  decision: Action | null;
  reason: string | null;
  undone: boolean;
  changes: Difference[];
  source: Source | null;
  /**
   * The other side: replaced, or in conflict.
   */
  related_ids: string[];
}
export interface Difference {
  field: string;
  before: unknown;
  after: unknown;
}
export interface Page_Standpoint_ {
  items: Standpoint[];
  next_cursor: string | null;
}
/**
 * What one perspective says of a claim.
 */
export interface Standpoint {
  perspective_id: string;
  stance: "holds" | "disputes";
  /**
   * The memory, or the proposal, in which it says so.
   */
  claim_id: string;
  text: string;
  confidence: number;
  sources: Source[];
}
export interface Confirmation {
  /**
   * The user for whom a backend acts. The history names both.
   */
  on_behalf_of?: string | null;
  /**
   * The version seen; 409 if it is stale.
   */
  version?: number | null;
  reason?: string | null;
  /**
   * When to ask again.
   */
  expires_at?: string | null;
}
export interface ForgetOptions {
  reason?: string | null;
}
export interface Requested {
  request: ForgetRequest;
}
export interface ForgetRequest {
  id: string;
  memory_id: string;
  /**
   * What the memory says.
   */
  text: string;
  reason: string | null;
  requested_by: string;
  status: "pending" | "confirmed" | "declined";
  created_at: string;
}
export interface Page_ForgetRequest_ {
  items: ForgetRequest[];
  next_cursor: string | null;
}
export interface OnBehalf {
  /**
   * The user for whom a backend acts. The history names both.
   */
  on_behalf_of?: string | null;
}
export interface Decided {
  decision: MemoryDecision;
  success: true;
}
/**
 * The holder of a token.
 */
export interface Caller {
  id: string;
  name: string;
  role: Role;
  workspaces: string[] | null;
  expires_at: string | null;
}
export interface TokenRequest {
  name: string;
  role: Role;
  workspaces?: string[] | null;
  /**
   * In seconds. No token outlives the one that made it.
   */
  expires_in?: number | null;
}
export interface IssuedToken {
  id: string;
  name: string;
  role: Role;
  workspaces: string[] | null;
  expires_at: string | null;
  created_at: string;
  revoked_at: string | null;
  /**
   * The secret. It is shown once; only its hash is kept.
   */
  token: string;
}
export interface Page_Token_ {
  items: Token[];
  next_cursor: string | null;
}
export interface Token {
  id: string;
  name: string;
  role: Role;
  workspaces: string[] | null;
  expires_at: string | null;
  created_at: string;
  revoked_at: string | null;
}
export interface Page_Workspace_ {
  items: Workspace[];
  next_cursor: string | null;
}
export interface Workspace {
  workspace: string;
  /**
   * Everything that waits, deferred or not.
   */
  pending: number;
  /**
   * By risk level.
   */
  counts: {
    [k: string]: number;
  };
  deferred: number;
  /**
   * Requests to forget a memory.
   */
  forget_requests: number;
  oldest_at: string | null;
  name: string;
  /**
   * Its name as it stands in NATS subjects.
   */
  subject: string;
  policy: Policy;
  /**
   * Null for the machine's.
   */
  time_zone: string | null;
  /**
   * Null keeps them for good.
   */
  keep_turns_days: number | null;
  memories: number;
}
export interface WorkspaceChange {
  policy?: Policy | null;
  /**
   * An IANA name. A null goes back to the machine's zone.
   */
  time_zone?: string | null;
  /**
   * How long turns that gave no claim stay. A null keeps them.
   */
  keep_turns_days?: number | null;
}
export interface WorkspaceAnswer {
  workspace: Workspace;
}
export interface PageStr_ {
  items: string[];
  next_cursor: string | null;
}
/**
 * The live memories that fit all that is given.
 */
export interface Selection {
  /**
   * As in a search.
   */
  topic?: string | null;
  /**
   * The id of an import, a known source or a submission, an agent's name, or the start of a `ref`.
   */
  source?: string | null;
  /**
   * Who says it, or whom it is about.
   */
  person?: string | null;
  /**
   * The first day on which it was said.
   */
  since?: string | null;
  /**
   * The last such day.
   */
  until?: string | null;
}
export interface Selected {
  /**
   * Send these, or some of them, to forget, move or copy.
   */
  ids: string[];
  /**
   * The first `limit` of them.
   */
  items: Memory[];
  /**
   * More fit than one decision can take.
   */
  truncated: boolean;
}
export interface BulkChange {
  /**
   * @minItems 1
   * @maxItems 5000
   */
  ids: string[];
  reason?: string | null;
}
export interface BulkResult {
  /**
   * Undo takes this id, and reverses all of it.
   */
  decision_id: string;
  archived_ids: string[];
  /**
   * For each memory, the one that now says it in the other workspace.
   */
  copies: {
    [k: string]: string;
  };
}
export interface Transfer {
  /**
   * @minItems 1
   * @maxItems 5000
   */
  ids: string[];
  reason?: string | null;
  to: string;
}
export interface Previewed {
  preview: ErasePreview;
}
/**
 * All that an erase would take. Nothing has been changed.
 */
export interface ErasePreview {
  kind: Erasable;
  target_id: string;
  claim_count: number;
  /**
   * The first 200 that go, `also_erased` apart.
   */
  claims: AffectedClaim[];
  /**
   * Other memories that go, because they were drawn from it and repeat its words.
   */
  also_erased: AffectedClaim[];
  /**
   * The first 200 that hold its words, and stay.
   */
  kept: AffectedClaim[];
  /**
   * Ledgers that a restore replaced. They are deleted unless you move them away.
   */
  replaced_ledgers: string[];
  /**
   * Files that keep the words and stay, such as your own notes or commits at a mirror.
   */
  remains_in: string[];
  /**
   * Set if `also_erased` or `replaced_ledgers` is: the erase must then send it.
   */
  confirm: string | null;
}
export interface AffectedClaim {
  id: string;
  text: string;
  state: ClaimState;
}
export interface Erased {
  erasure: Erasure;
}
/**
 * The record of one erase. Like an event, it holds ids and never text.
 */
export interface Erasure {
  id: string;
  workspace: string;
  kind: Erasable;
  target_id: string;
  actor: string;
  timestamp: string;
  /**
   * The memories and proposals that were destroyed; not listed for a workspace.
   */
  claim_ids: string[];
  /**
   * The imports that they, or the workspace, came with.
   */
  import_ids: string[];
  claim_count: number;
  /**
   * Other claims of the workspace that hold the same words, and were left alone.
   */
  remaining_ids: string[];
  /**
   * Those that it deleted.
   */
  replaced_ledgers: string[];
  /**
   * Files that keep the words and stay, such as your own notes or commits at a mirror. Not kept on record.
   */
  remains_in: string[];
  /**
   * When the last copy left the data folder. Null while that is still being tried, as when the disk is full or a backup is reading the ledger.
   */
  purged_at: string | null;
  out_of_reach: string[];
}
export interface GraphSchema {
  types: {
    [k: string]: EntityType;
  };
  relations: {
    [k: string]: RelationType;
  };
}
/**
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Z][A-Za-z0-9]{0,39}$".
 */
export interface EntityType {
  properties?: {
    [k: string]: Property;
  };
  /**
   * Only the listed properties are allowed.
   */
  closed?: boolean;
  words?: string[];
}
/**
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[a-z][a-z0-9_]{0,39}$".
 */
export interface Property {
  kind?: "text" | "number" | "boolean" | "date" | "list" | "secret_reference";
  required?: boolean;
  one_of?: string[];
}
/**
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[a-z][a-z0-9_]{0,39}$".
 */
export interface RelationType {
  /**
   * Null allows any type.
   */
  from?: string[] | null;
  to?: string[] | null;
  cardinality?: "one_to_one" | "one_to_many" | "many_to_one" | "many_to_many";
  acyclic?: boolean;
  symmetric?: boolean;
  default?: boolean;
  phrases?: string[];
  inverse_phrases?: string[];
  doubtful_phrases?: string[];
  roles?: string[];
  inverse_roles?: string[];
}
export interface Page_Entity_ {
  items: Entity[];
  next_cursor: string | null;
}
export interface Entity {
  id: string;
  type: string;
  name: string;
  aliases: string[];
  properties: {
    [k: string]: boolean | number | string | string[];
  };
  /**
   * A graph write gave its type; otherwise claims suggest it.
   */
  stated: boolean;
}
export interface NewEntity {
  type: string;
  /**
   * May be given as the property `name` or `title` instead.
   */
  name: string;
  properties?: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[a-z][a-z0-9_]{0,39}$".
     */
    [k: string]: boolean | number | string | string[];
  };
  /**
   * @maxItems 20
   */
  aliases?: string[];
}
/**
 * What became of a write.
 */
export interface GraphWrite {
  /**
   * The graph holds the write only if this is `committed` or `unchanged`.
   */
  status: "committed" | "unchanged" | "waiting" | "processing" | "refused" | "failed";
  /**
   * The write in words: the claim that a reviewer sees.
   */
  text: string;
  entity_id: string;
  /**
   * As the graph now holds it.
   */
  entity: Entity | null;
  edge: Edge | null;
  /**
   * Why it waits.
   */
  reasons: string[];
  /**
   * What a merge left broken.
   */
  violations: Violation[];
  ingest_id: string | null;
  proposal_id: string | null;
  memory_id: string | null;
  /**
   * Undo takes this id.
   */
  decision_id: string | null;
}
export interface Edge {
  source: string;
  relation: string;
  target: string;
  /**
   * A graph write made it; otherwise it was read from claims.
   */
  stated: boolean;
  /**
   * The newest of the memories that hold it up.
   */
  memory_ids: string[];
}
export interface Violation {
  rule: "type" | "property" | "relation" | "ends" | "cardinality" | "cycle";
  message: string;
  entity_ids: string[];
  relation: string | null;
}
export interface EntityEdges {
  entity: Entity;
  edges: Edge[];
  /**
   * The newest memories that name it.
   */
  memory_ids: string[];
}
/**
 * What is left out stays as it is. A property set to null is removed; aliases are added.
 */
export interface EntityEdit {
  type?: string | null;
  name?: string | null;
  properties?: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[a-z][a-z0-9_]{0,39}$".
     */
    [k: string]: boolean | number | string | string[] | null;
  };
  /**
   * @maxItems 20
   */
  aliases?: string[];
}
export interface Link {
  /**
   * An id, a name, an alias, or "me".
   */
  source: string;
  /**
   * An id, a name, an alias, or "me".
   */
  target: string;
  /**
   * By default, what suits their types.
   */
  relation?: string | null;
  /**
   * Make an entity for a name that is unknown.
   */
  create?: boolean;
  /**
   * End edges that the cardinality rules out.
   */
  replace?: boolean;
  /**
   * A wrong relation between the two, in either direction, to end.
   */
  instead_of?: string | null;
}
export interface Unlink {
  /**
   * An id, a name, an alias, or "me".
   */
  source: string;
  /**
   * An id, a name, an alias, or "me".
   */
  target: string;
  /**
   * By default, all between the two.
   */
  relation?: string | null;
}
export interface EntityMerge {
  /**
   * An id, a name, an alias, or "me".
   */
  source: string;
  /**
   * An id, a name, an alias, or "me".
   */
  into: string;
  reason?: string | null;
}
export interface EntitySplit {
  /**
   * An id, a name, an alias, or "me".
   */
  entity: string;
  /**
   * Those that speak of someone or something else.
   *
   * @minItems 1
   * @maxItems 1000
   */
  memory_ids: string[];
  reason?: string | null;
}
export interface Validation {
  valid: boolean;
  violations: Violation[];
}
/**
 * Ready to draw: both ends of every edge are among the nodes.
 */
export interface Subgraph {
  nodes: Node[];
  edges: Edge[];
  truncated: boolean;
}
export interface Node {
  id: string;
  type: string;
  name: string;
  aliases: string[];
  properties: {
    [k: string]: boolean | number | string | string[];
  };
  /**
   * A graph write gave its type; otherwise claims suggest it.
   */
  stated: boolean;
  /**
   * Steps from where the traversal began.
   */
  depth: number;
}
export interface Dependencies {
  nodes: Node[];
  edges: Edge[];
  truncated: boolean;
  /**
   * Paths of ids, each starting at the entity.
   */
  chains: string[][];
}
export interface ImportAnswer {
  import: Import;
}
export interface Import {
  id: string;
  workspace: string;
  status: ImportStatus;
  name: string;
  /**
   * The format that most of it has.
   */
  source: string | null;
  /**
   * The known sources that it read.
   */
  source_ids: string[];
  item_count: number;
  /**
   * Items that are neither committed nor rejected.
   */
  open_count: number;
  /**
   * Open items that are selected.
   */
  selected_count: number;
  committed_count: number;
  rejected_count: number;
  /**
   * Items by category.
   */
  types: {
    [k: string]: number;
  };
  /**
   * Items by format.
   */
  sources: {
    [k: string]: number;
  };
  /**
   * Items by confidence.
   */
  bands: {
    [k: string]: number;
  };
  /**
   * Open items by why they began unselected.
   */
  cautions: {
    [k: string]: number;
  };
  /**
   * Conversations and documents that were read.
   */
  conversations: number;
  /**
   * Messages passed over because they were imported before.
   */
  known: number;
  /**
   * Where those were, with what was left out.
   */
  earlier_import_ids: string[];
  /**
   * How much else was not kept, by reason.
   */
  skipped: {
    [k: string]: number;
  };
  /**
   * How each column of its sheets was taken.
   */
  columns: {
    [k: string]: "text" | "about" | "speaker" | "date" | "expires" | "tags" | "user" | "other" | "ignore";
  };
  /**
   * Others than the owner: the 100 who say most.
   */
  speakers: {
    [k: string]: number;
  };
  /**
   * Files by their encoding, unless that is UTF-8.
   */
  encodings: {
    [k: string]: number;
  };
  /**
   * With `per_user`: the imports that it made.
   */
  user_count: number;
  options: ReadOptions;
  /**
   * The first hundred.
   */
  errors: ImportFailure[];
  error_count: number;
  /**
   * Whether `retry` has anything to try without an upload.
   */
  retryable: boolean;
  progress: Progress;
  created_at: string;
}
export interface ReadOptions {
  /**
   * Whose memories to take from a dump.
   */
  user?: string | null;
  /**
   * Give each user of a dump their own workspace.
   */
  per_user?: boolean;
  /**
   * The owner's names in them.
   *
   * @maxItems 20
   */
  me?: string[];
  /**
   * Whether a sheet has a header.
   */
  header?: boolean | null;
  /**
   * How 01/02/2024 is meant.
   */
  day_first?: boolean | null;
  encoding?: string | null;
  columns?: {
    [k: string]: "text" | "about" | "speaker" | "date" | "expires" | "tags" | "user" | "other" | "ignore";
  };
}
/**
 * A file, or one conversation in it, that could not be read.
 */
export interface ImportFailure {
  origin: string;
  conversation: string | null;
  cause: string;
  /**
   * If it asks whose to take: the 100 users with most items, and how many.
   */
  users: {
    [k: string]: number;
  };
}
export interface Progress {
  import_id: string;
  status: ImportStatus;
  phase: Phase;
  /**
   * Messages while reading and extracting; afterwards items.
   */
  done: number;
  /**
   * Null while reading.
   */
  total: number | null;
  /**
   * Of this phase, from 0 to 1.
   */
  share: number;
  /**
   * In this phase, at the pace so far.
   */
  seconds_left: number | null;
}
export interface Page_Import_ {
  items: Import[];
  next_cursor: string | null;
}
export interface ItemPage {
  items: ImportItem[];
  next_cursor: string | null;
  /**
   * How many items match, on all pages together.
   */
  total: number;
}
/**
 * A proposal in a preview. After an edit, `claim_text` and `confidence` are the new ones.
 */
export interface ImportItem {
  id: string;
  workspace: string;
  submission_id: string;
  entity_id: string;
  entity_name: string;
  claim_text: string;
  perspective_id: string;
  /**
   * All that hold it, its own first.
   */
  perspectives: string[];
  speaker: string | null;
  said_at: string | null;
  confidence: number;
  kind: ClaimKind;
  temporal_context: TemporalContext;
  /**
   * If its sender stated it.
   */
  valid_from: string | null;
  /**
   * If its sender asked for one.
   */
  store: string | null;
  /**
   * When it says that it ends.
   */
  valid_until: string | null;
  expires_at: string | null;
  source_excerpt: string;
  sources: Source[];
  /**
   * What it refines, or a draft rests on.
   */
  cites: Citation[];
  reasoning: string;
  metadata: Metadata;
  /**
   * Of its sources; the first wins.
   */
  labels: {
    [k: string]: string;
  };
  sensitivity: Sensitivity;
  unchecked: Unchecked | null;
  risk_level: RiskLevel;
  risk_reasons: string[];
  conflicts: ConflictingClaim[];
  affected_claim_ids: string[];
  similar: SimilarMemory[];
  /**
   * From 0 to 100, within its risk level.
   */
  priority: number;
  priority_reasons: string[];
  atomicity_warning: string | null;
  suggestion: Suggestion | null;
  status: ProposalStatus;
  /**
   * The memory that it became.
   */
  claim_id: string | null;
  /**
   * The memory or proposal it joined.
   */
  duplicate_of: string | null;
  /**
   * The latest decision that stands.
   */
  decision_id: string | null;
  wake_at: string | null;
  version: number;
  created_at: string;
  category: Category;
  selected: boolean;
  state: "open" | "committed" | "rejected";
  /**
   * The format that it came from.
   */
  source: string;
  /**
   * The file, with its path inside the folder or archive.
   */
  origin: string;
  /**
   * Of its conversation or document.
   */
  title: string | null;
  /**
   * The other cells of its row, or its table's heading.
   */
  details: string | null;
  band: "high" | "medium" | "low" | "unknown";
  cautions: Caution[];
  /**
   * The newer item that replaced this one.
   */
  history_of: string | null;
  /**
   * What was extracted, if it has been edited.
   */
  original_text: string | null;
  /**
   * In an export: its memory's state, or its status.
   */
  restores_as: string | null;
}
export interface ItemEdit {
  text?: string | null;
  confidence?: number | null;
  category?: Category | null;
  selected?: boolean | null;
  /**
   * 409 if it now says otherwise.
   */
  seen_text?: string | null;
}
export interface ItemAnswer {
  item: ImportItem;
}
/**
 * Select or unselect `ids`, or all that match `filter`.
 */
export interface SelectionRequest {
  selected: boolean;
  ids?: string[] | null;
  filter?: ItemFilter | null;
}
/**
 * Every field that is given must match.
 */
export interface ItemFilter {
  /**
   * Words that the claim, its title or its file must hold.
   */
  q?: string | null;
  category?: Category | null;
  source?: string | null;
  band?: ("high" | "medium" | "low" | "unknown") | null;
  min_confidence?: number | null;
  caution?: Caution | null;
  duplicate?: boolean | null;
  selected?: boolean | null;
  state?: ("open" | "committed" | "rejected") | null;
}
export interface RejectRequest {
  /**
   * @minItems 1
   * @maxItems 1000
   */
  ids: string[];
}
/**
 * With neither `selected_ids` nor `filter`, what is selected is committed.
 */
export interface CommitRequest {
  import_id: string;
  selected_ids?: string[] | null;
  /**
   * 409 if another number would be committed.
   */
  count?: number | null;
  filter?: ItemFilter | null;
}
export interface Page_KnownSource_ {
  items: KnownSource[];
  next_cursor: string | null;
}
/**
 * A file or folder that has been imported.
 */
export interface KnownSource {
  id: string;
  name: string;
  /**
   * Null for an upload, or if you may not sync it.
   */
  path: string | null;
  syncable: boolean;
  /**
   * The format that most of it has.
   */
  source: string | null;
  last_import_id: string;
  last_status: ImportStatus;
  last_read_at: string;
}
export interface SourceEdit {
  name: string;
}
export interface MirrorAnswer {
  mirror: Mirror;
}
export interface Mirror {
  synced_at: string | null;
  /**
   * Edited by hand, and so left alone for now.
   */
  edited: string[];
  error: string | null;
  active: boolean;
  path: string | null;
  git: boolean;
  /**
   * Those that are kept up to date.
   */
  rules_files: string[];
}
export interface MirrorOptions {
  /**
   * An empty folder on the service's machine. By default the one that it had before, or else one in the data folder.
   */
  path?: string | null;
  /**
   * Make a commit of each decision or batch.
   */
  git?: boolean;
}
export interface RulesFile {
  /**
   * On the service's machine, and named AGENTS.md or CLAUDE.md or GEMINI.md.
   */
  path: string;
  active?: boolean;
}
export interface Page_Palace_ {
  items: Palace[];
  next_cursor: string | null;
}
export interface Palace {
  id: string;
  name: string;
  rooms: Room[];
  paths: Route[];
  /**
   * It rises with each change.
   */
  version: number;
}
export interface Room {
  name: string;
  /**
   * Draws in the memories that match it.
   */
  theme?: string | null;
  /**
   * @maxItems 200
   */
  memory_ids?: string[];
}
export interface Route {
  name: string;
  /**
   * @minItems 1
   * @maxItems 50
   */
  rooms: string[];
}
export interface Plan {
  /**
   * No slash, as it may go in a URL.
   */
  name: string;
  /**
   * @maxItems 50
   */
  rooms?: Room[];
  /**
   * @maxItems 20
   */
  paths?: Route[];
}
export interface PalaceChanged {
  palace: Palace;
  decision: MemoryDecision;
}
export interface PalaceAnswer {
  palace: Palace;
}
export interface Revision {
  /**
   * No slash, as it may go in a URL.
   */
  name: string;
  /**
   * @maxItems 50
   */
  rooms?: Room[];
  /**
   * @maxItems 20
   */
  paths?: Route[];
  /**
   * Of the palace that was read.
   */
  version?: number | null;
}
export interface Placement {
  memory_id: string;
  /**
   * A new name adds a room; null takes the memory out.
   */
  room: string | null;
}
export interface Walk {
  palace_id: string;
  name: string;
  path: string | null;
  stops: Stop[];
}
export interface Stop {
  room: string;
  theme: string | null;
  /**
   * Those placed by hand, then those of the theme.
   */
  memories: Memory[];
  placed_ids: string[];
}
export interface Page_MemoryProposal_ {
  items: MemoryProposal[];
  next_cursor: string | null;
}
export interface Page_Group_ {
  items: Group[];
  next_cursor: string | null;
}
/**
 * All of a view's proposals that have one risk level.
 */
export interface Group {
  risk_level: RiskLevel;
  size: number;
  /**
   * By proposal id, if they were asked for.
   */
  versions: {
    [k: string]: number;
  };
}
export interface Clusters {
  items: Cluster[];
  next_cursor: string | null;
  /**
   * Not all waiting proposals were grouped.
   */
  truncated: boolean;
  /**
   * Some had no vector, so repeats may stand apart.
   */
  degraded: boolean;
}
/**
 * Waiting proposals that are close enough to decide as one.
 */
export interface Cluster {
  ids: string[];
  member_count: number;
  members: MemoryProposal[];
  /**
   * One text that keeps each member's own detail.
   */
  draft: string;
  metadata: Metadata;
}
/**
 * What waits in a workspace, without any text.
 */
export interface QueueCounts {
  workspace: string;
  /**
   * Everything that waits, deferred or not.
   */
  pending: number;
  /**
   * By risk level.
   */
  counts: {
    [k: string]: number;
  };
  deferred: number;
  /**
   * Requests to forget a memory.
   */
  forget_requests: number;
  oldest_at: string | null;
}
export interface Page_FlowStep_ {
  items: FlowStep[];
  next_cursor: string | null;
}
/**
 * The claims that arrived from `start` until the next step, by how they stand now.
 */
export interface FlowStep {
  start: string;
  /**
   * Committed or merged without a person.
   */
  automatic: number;
  approved: number;
  /**
   * Rejected, dismissed or contradicted.
   */
  declined: number;
  waiting: number;
}
export interface ProposalAnswer {
  proposal: MemoryProposal;
}
/**
 * The body of a decision. Each action reads the fields that apply to it.
 */
export interface DecisionOptions {
  /**
   * The user for whom a backend acts. The history names both.
   */
  on_behalf_of?: string | null;
  /**
   * The version seen; 409 if it is stale.
   */
  version?: number | null;
  reason?: string | null;
  new_text?: string | null;
  new_confidence?: number | null;
  metadata?: MetadataEdit | null;
  /**
   * When it stops holding. By default, what its words say.
   */
  valid_until?: string | "never" | null;
  /**
   * For supersede, contradict and compatible.
   */
  claim_ids?: string[] | null;
  /**
   * For defer.
   */
  wake_at?: string | null;
  /**
   * For split; by default the suggested parts.
   */
  texts?: string[] | null;
}
export interface BatchRequest {
  /**
   * The user for whom a backend acts. The history names both.
   */
  on_behalf_of?: string | null;
  decision: Action;
  /**
   * @minItems 1
   * @maxItems 1000
   */
  proposal_ids: string[];
  /**
   * The version seen, by proposal id.
   */
  versions?: {
    [k: string]: number;
  };
  reason?: string | null;
  wake_at?: string | null;
  /**
   * Your requests with one key make one batch, and have one undo.
   */
  key?: string | null;
}
export interface BatchResult {
  /**
   * Undo takes this id to reverse the whole batch.
   */
  batch_id: string;
  results: DecisionResult[];
}
/**
 * What came of one item. A failed item leaves the rest of its batch alone.
 */
export interface DecisionResult {
  proposal_id: string | null;
  success: boolean;
  decision: MemoryDecision | null;
  status: number;
  error: string | null;
}
/**
 * One decision for several proposals. The first is kept, and absorbs the others.
 */
export interface ClusterRequest {
  /**
   * The user for whom a backend acts. The history names both.
   */
  on_behalf_of?: string | null;
  /**
   * The version seen; 409 if it is stale.
   */
  version?: number | null;
  reason?: string | null;
  new_text?: string | null;
  new_confidence?: number | null;
  metadata?: MetadataEdit | null;
  /**
   * When it stops holding. By default, what its words say.
   */
  valid_until?: string | "never" | null;
  /**
   * For supersede, contradict and compatible.
   */
  claim_ids?: string[] | null;
  /**
   * For defer.
   */
  wake_at?: string | null;
  /**
   * For split; by default the suggested parts.
   */
  texts?: string[] | null;
  decision: Action;
  /**
   * @minItems 1
   * @maxItems 1000
   */
  ids: string[];
  /**
   * The version seen, by proposal id.
   */
  versions?: {
    [k: string]: number;
  };
}
export interface Page_MemoryDecision_ {
  items: MemoryDecision[];
  next_cursor: string | null;
}
export interface Page_Contradiction_ {
  items: Contradiction[];
  next_cursor: string | null;
}
/**
 * A conflict that was put on record, to be resolved later.
 */
export interface Contradiction {
  id: string;
  new: Side;
  existing: Side;
  status: "open" | "resolved";
  kept: ("new" | "existing" | "both") | null;
  created_at: string;
}
export interface Side {
  id: string;
  text: string;
  is_memory: boolean;
  said_at: string | null;
}
export interface Count {
  count: number;
}
export interface Resolution {
  /**
   * The user for whom a backend acts. The history names both.
   */
  on_behalf_of?: string | null;
  keep: "new" | "existing" | "both";
  reason?: string | null;
}
export interface Page_Rule_ {
  items: Rule[];
  next_cursor: string | null;
}
/**
 * Leave to commit one harmless kind of claim without asking.
 */
export interface Rule {
  id: string;
  kind: ClaimKind;
  origin: "user" | "agent";
  status: "offered" | "accepted" | "revoked";
  description: string;
  /**
   * The run of approvals that led to the offer.
   */
  approvals: number;
  created_at: string;
}
export interface RuleAnswer {
  rule: Rule;
}
export interface Page_HoldRule_ {
  items: HoldRule[];
  next_cursor: string | null;
}
export interface HoldRule {
  id: string;
  words: string[];
  themes: string[];
  tags: string[];
  sources: string[];
  labels: {
    [k: string]: string;
  };
  risk_level: "HIGH" | "MEDIUM";
  reason: string | null;
  created_by: string;
  created_at: string;
}
export interface HoldRequest {
  /**
   * Words or phrases, in any case and ending.
   *
   * @maxItems 200
   */
  words?: string[];
  /**
   * As the classifier names them, such as `money`.
   *
   * @maxItems 200
   */
  themes?: string[];
  /**
   * @maxItems 200
   */
  tags?: string[];
  /**
   * A source's kind, `agent_id` or `ref`. A last `*` is a wildcard.
   *
   * @maxItems 200
   */
  sources?: string[];
  /**
   * The submission has all of these.
   */
  labels?: {
    [k: string]: string;
  };
  risk_level?: "HIGH" | "MEDIUM";
  /**
   * Shown on each card that it holds.
   */
  reason?: string | null;
}
/**
 * A rule, and the claims so far that it matches.
 */
export interface HoldResult {
  rule: HoldRule;
  dry_run: boolean;
  matched: number;
  /**
   * How many of them were committed without a person.
   */
  automatic: number;
  /**
   * The newest 100.
   */
  items: Caught[];
}
export interface Caught {
  proposal_id: string;
  claim_text: string;
  state: ClaimState;
  /**
   * It was committed without a person.
   */
  automatic: boolean;
}
export interface Removed {
  rule: HoldRule;
}
export interface Page_DeadLetter_ {
  items: DeadLetter[];
  next_cursor: string | null;
}
export interface DeadLetter {
  /**
   * That of its failed submission: the `ingest_id` of INGEST_FAILED.
   */
  id: string;
  subject: string;
  message_id: string | null;
  /**
   * Why it was refused; null once it is corrected.
   */
  reason: string | null;
  /**
   * Redacted. Text, if it was no JSON object.
   */
  body:
    | {
        [k: string]: unknown;
      }
    | string;
  created_at: string;
}
export interface LetterAnswer {
  dead_letter: DeadLetter;
}
export interface Page_HistoryEntry_ {
  items: HistoryEntry[];
  next_cursor: string | null;
}
export interface HistoryEntry {
  /**
   * Of the decision, or of its batch. Undo takes it.
   */
  id: string;
  decision: Action;
  /**
   * What was done. Each `{}` stands for the next of `about`.
   */
  summary: string;
  /**
   * Claims, and other things that a person named.
   */
  about: Citation[];
  /**
   * How many decisions it holds.
   */
  size: number;
  /**
   * None of them stands.
   */
  undone: boolean;
  proposal_id: string | null;
  decided_by: DecidedBy;
  actor: string;
  on_behalf_of: string | null;
  reason: string | null;
  timestamp: string;
}
export interface Pause {
  paused: boolean;
  everywhere: boolean;
  /**
   * Null if it lasts until it is ended.
   */
  until: string | null;
}
export interface PauseRequest {
  /**
   * By default, until it is ended.
   */
  until?: string | null;
  everywhere?: boolean;
}
export interface Utterance {
  text: string;
  source?: Origin;
}
/**
 * Each trigger fills the fields that apply to it.
 */
export interface Reaction {
  /**
   * Null if nothing was asked for, and so not done.
   */
  trigger: Trigger | null;
  summary: string;
  ingest: Ingest | null;
  memories: Hit[];
  graph: Subgraph | null;
  link: GraphWrite | null;
  /**
   * They await confirmation.
   */
  requests: ForgetRequest[];
  /**
   * Taken back, yet still waiting.
   */
  proposals: MemoryProposal[];
  report: Report | null;
}
/**
 * One run of hygiene or of reflection.
 */
export interface Report {
  id: string;
  kind: Chore;
  status: "due" | "done" | "failed";
  dry_run: boolean;
  actor: string;
  summary: string;
  /**
   * Of all findings, by kind.
   */
  counts: {
    [k: string]: number;
  };
  /**
   * Up to 100 of each kind.
   */
  findings: UpkeepFinding[];
  violations: Violation[];
  /**
   * As hygiene left it.
   */
  health: Health | null;
  /**
   * Undo takes this id.
   */
  batch_id: string | null;
  /**
   * How many new memories reflection read.
   */
  read: number;
  /**
   * The LLM endpoint failed.
   */
  degraded: boolean;
  error: string | null;
  requested_at: string;
  finished_at: string | null;
}
export interface UpkeepFinding {
  kind: FindingKind;
  memories: Citation[];
  /**
   * What it led upkeep to propose.
   */
  proposal_id: string | null;
  /**
   * For reviewers.
   */
  proposal_text: string | null;
  /**
   * What became of the proposal.
   */
  outcome: ProposalStatus | null;
}
/**
 * Counts are of current memories, unless their name says otherwise.
 */
export interface Health {
  memories: number;
  by_store: {
    [k: string]: number;
  };
  /**
   * By relevance, from active to archived.
   */
  by_band: {
    [k: string]: number;
  };
  by_review_status: {
    [k: string]: number;
  };
  expired: number;
  superseded: number;
  archived: number;
  contradictions: number;
  pending: number;
  failed_submissions: number;
  /**
   * Found by their words only, until they have a vector.
   */
  unembedded: number;
  last_hygiene_at: string | null;
  last_reflection_at: string | null;
}
export interface UpkeepOptions {
  /**
   * Report what would change, and change nothing.
   */
  dry_run?: boolean;
}
export interface Reported {
  report: Report;
}
export interface HealthAnswer {
  health: Health;
}
export interface Page_Report_ {
  items: Report[];
  next_cursor: string | null;
}
export interface WorkingState {
  current_task?: string | null;
  key_context?: string[] | string;
  pending_actions?: string[] | string;
  /**
   * Whose it is. Ignored when sent.
   */
  agent?: string | null;
  /**
   * Ignored when sent.
   */
  updated_at?: string | null;
}
export interface Page_WorkingState_ {
  items: WorkingState[];
  next_cursor: string | null;
}
export interface StateProposal {
  parts?: ("current_task" | "key_context" | "pending_actions")[];
}
export interface Page_Event_ {
  items: Event[];
  next_cursor: string | null;
}
/**
 * Beside these fields, each type carries the ids of what it is about.
 */
export interface Event {
  id: number;
  type: string;
  workspace: string;
  actor: string;
  timestamp: string;
  [k: string]: unknown;
}
export interface Readiness {
  ready: boolean;
  /**
   * The parts of the pipeline that are not running.
   */
  missing: string[];
  /**
   * Running without models, so everything is queued.
   */
  degraded: boolean;
}
export interface ServiceStatus {
  ready: boolean;
  /**
   * The parts of the pipeline that are not running.
   */
  missing: string[];
  /**
   * Running without models, so everything is queued.
   */
  degraded: boolean;
  version: string;
  /**
   * Why it is degraded.
   */
  problems: string[];
  workers: {
    [k: string]: number;
  };
  /**
   * Work that is pending, by stage and lane.
   */
  backlog: {
    [k: string]: number;
  };
  workspaces: Workspace[];
  /**
   * `/api/workspaces` has them all.
   */
  more_workspaces: boolean;
}
/**
 * Sent when what waits has changed. It is news of the present, and is not kept.
 */
export interface QueueUpdate {
  workspace: string;
  /**
   * Everything that waits, deferred or not.
   */
  pending: number;
  /**
   * By risk level.
   */
  counts: {
    [k: string]: number;
  };
  deferred: number;
  /**
   * Requests to forget a memory.
   */
  forget_requests: number;
  oldest_at: string | null;
  type: "QUEUE_UPDATED";
}
