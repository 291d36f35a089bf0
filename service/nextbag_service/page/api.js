// The public HTTP API. Paths are relative, so the page also works behind a path prefix.

const UNREACHABLE = 0;
const UNAUTHORIZED = 401;
const ROWS_PER_CALL = 1000;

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

const unreachable = () => new ApiError(UNREACHABLE, "The service cannot be reached.");

const refusal = (status, problem) =>
  new ApiError(status, problem?.detail ?? `The service answered ${status}.`);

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

  file(path, query, signal, body) {
    return this.#send(body ? "POST" : "GET", path, { query, signal, body }, async (response) => ({
      blob: await response.blob(),
      ending: response.headers.get("Content-Disposition")?.match(/\.\w+(?="?$)/)?.[0] ?? "",
      isStale: response.headers.get("Nextbag-Stale") === "true",
    }));
  }

  /** Posts a file or a form. Unlike `fetch`, this tells `onProgress` the share that has been sent. */
  upload(path, body, { query, idempotencyKey, onProgress, signal }) {
    const request = new XMLHttpRequest();
    request.open("POST", this.#url(path, query));
    request.responseType = "json";
    for (const header of Object.entries(this.#headers(idempotencyKey))) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    signal.addEventListener("abort", () => request.abort());
    return new Promise((resolve, reject) => {
      request.onabort = () => reject(signal.reason);
      request.onerror = () => reject(unreachable());
      request.onload = () =>
        request.status < 300 ? resolve(request.response) : reject(refusal(request.status, request.response));
      request.send(body);
    });
  }

  /** Every row of a paged list. */
  async all(path, name, query) {
    const rows = [];
    for (let cursor = 0; cursor !== null; ) {
      const page = await this.get(path, { ...query, cursor, limit: ROWS_PER_CALL });
      rows.push(...page[name]);
      cursor = page.next_cursor;
    }
    return rows;
  }

  #url(path, query = {}) {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    return `${this.#base}${path}?${new URLSearchParams(given)}`;
  }

  #headers(idempotencyKey) {
    if (/[^ -~]/.test(this.#token)) throw new ApiError(UNAUTHORIZED, "The token holds a stray character.");
    return {
      Authorization: `Bearer ${this.#token}`,
      ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }),
    };
  }

  /** `body` is a form, or else goes as JSON. */
  async #send(method, path, { query, body, idempotencyKey, ...options }, read) {
    const isJson = body && !(body instanceof FormData);
    const headers = {
      ...this.#headers(idempotencyKey),
      ...(isJson && { "Content-Type": "application/json" }),
    };
    const request = { method, headers, body: isJson ? JSON.stringify(body) : body, ...options };
    let response;
    try {
      response = await fetch(this.#url(path, query), request);
      if (response.ok) return await read(response);
    } catch (error) {
      throw error.name === "AbortError" ? error : unreachable();
    }
    throw refusal(response.status, await response.json().catch(() => null));
  }
}

/** `crypto.randomUUID` is missing on plain HTTP, which is how a phone reaches a laptop. */
export const newIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
