// Run by test_generated_clients.py beside the types that openapi-typescript has made.

import { writeFileSync } from "node:fs";
import createClient from "openapi-fetch";
import type { paths } from "./generated.js";

const path = { session: process.argv[2] };
const headers = { Authorization: `Bearer ${process.env.NEXTBAG_TOKEN}` };
const client = createClient<paths>({ baseUrl: process.env.NEXTBAG_URL, headers });

const first = await client.GET("/v1/sessions/{session}/next-query", { params: { path, query: { wait: 60 } } });
let queries = first.data;
for (let round = 0; round < 12 && queries; round++) {
  const { bag_id } = queries.queries[0];
  const recorded = await client.POST("/v1/sessions/{session}/answers", {
    params: { path, query: { next: 1, wait: 60 } },
    body: { bag_id, label: Number(bag_id.slice(-3)) % 3 === 0 },
  });
  queries = recorded.data?.next;
}

const parseAs = "arrayBuffer";
const downloads = {
  export: client.GET("/v1/sessions/{session}/export", { params: { path, query: { format: "parquet" } }, parseAs }),
  media: client.GET("/v1/sessions/{session}/media", { params: { path, query: { bag_id: "bag-000" } }, parseAs }),
  metrics: client.GET("/metrics", { parseAs }),
  model: client.GET("/v1/sessions/{session}/model", { params: { path }, parseAs }),
  backup: client.GET("/v1/sessions/{session}/backup", { params: { path }, parseAs }),
};
for (const [name, download] of Object.entries(downloads)) {
  writeFileSync(name, new Uint8Array((await download).data ?? new ArrayBuffer(0)));
}
