// The public HTTP API. Paths are relative, so the page also works behind a path prefix.

const UNREACHABLE = 0;
const UNAUTHORIZED = 401;

export class ApiError extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  /** Whether the same request may well succeed a moment later. */
  get isTransient() {
    return [UNREACHABLE, 408, 429].includes(this.status) || this.status >= 500;
  }

  get isSignedOut() {
    return this.status === UNAUTHORIZED;
  }
}

export class Api {
  #token;
  #base;

  constructor(token, base = "v1") {
    this.#token = token;
    this.#base = base;
  }

  session(id) {
    return new Api(this.#token, `v1/sessions/${encodeURIComponent(id)}`);
  }

  get(path, query) {
    return this.call("GET", path, { query });
  }

  call(method, path, options = {}) {
    return this.#send(method, path, options, (response) =>
      response.status === 204 ? null : response.json(),
    );
  }

  file(path, query, signal) {
    return this.#send("GET", path, { query, signal }, async (response) => ({
      blob: await response.blob(),
      isStale: response.headers.get("Nextbag-Stale") === "true",
    }));
  }

  async #send(method, path, { query = {}, body, idempotencyKey, ...options }, read) {
    if (/[^ -~]/.test(this.#token)) throw new ApiError(UNAUTHORIZED, "The token holds a stray character.");
    const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
    const headers = {
      Authorization: `Bearer ${this.#token}`,
      ...(body && { "Content-Type": "application/json" }),
      ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }),
    };
    let response;
    try {
      const url = `${this.#base}${path}?${search}`;
      response = await fetch(url, { method, headers, body: JSON.stringify(body), ...options });
      if (response.ok) return await read(response);
    } catch (error) {
      throw error.name === "AbortError" ? error : new ApiError(UNREACHABLE, "The service cannot be reached.");
    }
    const problem = await response.json().catch(() => ({}));
    throw new ApiError(response.status, problem.detail ?? `The service answered ${response.status}.`);
  }

  /** Every row of a paged list. */
  async all(path, name) {
    const rows = [];
    for (let cursor = 0; cursor !== null; ) {
      const page = await this.get(path, { cursor });
      rows.push(...page[name]);
      cursor = page.next_cursor;
    }
    return rows;
  }
}

/** `crypto.randomUUID` is missing on plain HTTP, which is how a phone reaches a laptop. */
export const newIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
