import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { SAMPLES } from "../testing/samples.ts";
import { classifyError } from "./classify-error.ts";

type Overflow = [status: number | null, message: string, tokens?: number, limit?: number];

const OVERFLOWS: Overflow[] = [
  [
    400,
    "too many tokens: total number of tokens (prompt and prediction) cannot exceed 2048 - received 6354. Try using a shorter prompt or a smaller max_tokens value.",
    6354,
    2048,
  ],
  [400, "tokens in request more than max tokens allowed"],
  [400, "Your input exceeds the context window of this model. Please adjust your input and try again."],
  [
    400,
    "Input tokens exceed the configured limit of 272000 tokens. Your messages resulted in 297306 tokens. Please reduce the length of the messages.",
    297306,
    272000,
  ],
  [400, "Please reduce the length of the messages or completion."],
  [
    400,
    "Please reduce the length of the messages or completion. Current length is 42328 while limit is 40000",
    42328,
    40000,
  ],
  [400, "The input (140210 tokens) is longer than the model's context length (131072 tokens).", 140210, 131072],
  [
    422,
    "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 8193. Given: 9000 `inputs` tokens and 1024 `max_new_tokens`",
    10024,
    8193,
  ],
  [400, "The prompt is too long: 140000, model maximum context length: 131071", 140000, 131071],
  [400, "The number of tokens to keep from the initial prompt is greater than the context length"],
  [
    400,
    '400: {"code":400,"message":"request (9013 tokens) exceeds the available context size (8192 tokens), try increasing it","type":"exceed_context_size_error","n_prompt_tokens":9013,"n_ctx":8192}',
    9013,
    8192,
  ],
  [500, "Context size has been exceeded."],
  [
    400,
    "This model's maximum context length is 262144 tokens. However, you requested 128000 output tokens and your prompt contains at least 134145 input tokens, for a total of at least 262145 tokens. (parameter=input_tokens, value=134145)",
    262145,
    262144,
  ],
  [
    400,
    "The decoder prompt (length 5951) is longer than the maximum model length of 4096. Make sure that `max_model_len` is no smaller than the number of text tokens.",
    5951,
    4096,
  ],
  [
    413,
    "The estimated number of input and maximum output tokens (40123) exceeded this model context window limit (32768).",
    40123,
    32768,
  ],
  [413, "Request body too large for gpt-4.1 model. Max size: 8000 tokens.", undefined, 8000],
  [
    400,
    "Unable to submit request because the input token count is 135538 but model only supports up to 131072. Reduce the input token count and try again.",
    135538,
    131072,
  ],
  [
    400,
    "Malformed input request: Too many input tokens. Max input tokens: 8192, request input token count: 9001",
    9001,
    8192,
  ],
  [400, "invalid params, context window exceeds limit (2013)"],
  [
    400,
    '400 {"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 219898 tokens \\u003e 200000 maximum"},"request_id":"req_011CV4587"}',
    219898,
    200000,
  ],
  [400, "litellm.ContextWindowExceededError: Context Window exceeded for given call."],
  [429, "upstream: context_length_exceeded"],
  [null, "context_overflow"],
  [null, "Provider finish_reason: model_context_window_exceeded"],
  [400, "输入内容过长，超过模型最大长度"],
  [
    400,
    "Invalid 'messages[4].content': string too long. Expected a string with maximum length 1048576, but got a string with length 1500000 instead.",
  ],
  [400, "max_tokens must be at least 1, got -2345."],
  [400, "total tokens exceeds the model's max of 4096", undefined, 4096],
  [null, "request_too_large"],
  [null, "context length exceeded"],
  [null, "input exceeds the maximum number of tokens"],
  [null, "input token count exceeds the maximum number of input tokens"],
  [null, "input is too long for the model"],
  [null, "ollama error: context length exceeded"],
];

const OTHERS: [status: number | null, message: string, kind: string][] = [
  [null, "This request exceeds the limit of 30000 tokens per minute", "rate-limit"],
  [null, "ThrottlingException: Too many tokens, please wait before trying again.", "rate-limit"],
  [
    413,
    "Request too large for model `llama-3.1-8b` on tokens per minute (TPM): Limit 6000, Requested 10338, please reduce your message size and try again.",
    "request-over-rate",
  ],
  [429, "Rate limit reached on tokens per day (TPD): Limit 100000, Used 99000, Requested 4000.", "quota"],
  [
    402,
    "This request requires more credits, or fewer max_tokens. You requested up to 32000 tokens, but can only afford 4000.",
    "quota",
  ],
  [402, "Prompt tokens limit exceeded: 30211 > 15000. To increase, upgrade to a paid account", "quota"],
  [429, "Extra usage is required for long context requests.", "quota"],
  [400, "messages.0.content.1.image.source.base64: image exceeds 5 MB maximum: 6291456 bytes > 5242880 bytes", "media"],
  [400, "At least one of the image dimensions exceed max allowed size for many-image requests: 2000 pixels", "media"],
  [
    400,
    "max_tokens is too large: 32000. This model supports at most 16384 completion tokens, whereas you provided 32000.",
    "output-limit",
  ],
  [
    400,
    "The maximum tokens you requested exceeds the model limit of 4096. Try again with a maximum tokens value that is lower than 4096.",
    "output-limit",
  ],
  [
    400,
    "Unable to submit request because it has a maxOutputTokens value of 100000 but the supported range is from 1 (inclusive) to 65537 (exclusive).",
    "output-limit",
  ],
  [
    400,
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    "invalid-request",
  ],
  [400, "`max_tokens` must be greater than `thinking.budget_tokens`.", "invalid-request"],
  [
    400,
    "Invalid 'messages[3].tool_calls[0].id': string too long. Expected a string with maximum length 40, but got a string with length 51 instead.",
    "invalid-request",
  ],
  [
    400,
    "Invalid 'input[7].call_id': string too long. Expected a string with maximum length 64, but got a string with length 83 instead.",
    "invalid-request",
  ],
  [
    400,
    "Invalid 'tools': array too long. Expected an array with maximum length 128, but got an array with length 200 instead.",
    "invalid-request",
  ],
  [400, `{"code":"INVALID_INPUT","message":"property 'max_new_tokens' must be <= 2048"}`, "output-limit"],
  [403, "Token limit exceeded for this API key: used 1000123 of 1000000 tokens", "quota"],
  [400, "The input token should be a string", "invalid-request"],
  [400, "input exceeds maximum file size", "invalid-request"],
  [400, "messages.1.content.0: Invalid `signature` in `thinking` block", "signature"],
  [500, 'Post "http://127.0.0.1:4000/completion": context deadline exceeded', "unavailable"],
  [500, "model requires more system memory (12.1 GiB) than is available (7.9 GiB)", "memory"],
  [504, "The request exceeded the maximum time allowed", "unavailable"],
  [529, '{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}', "unavailable"],
  [null, "Connection error.: connect ECONNREFUSED 127.0.0.1:11434", "unavailable"],
  [401, "The access token has reached its maximum age", "auth"],
  [400, "API key not valid. Please pass a valid API key.", "auth"],
  [404, "model 'qwen9' not found", "not-found"],
  [null, "Provider finish_reason: content_filter", "refusal"],
];

test.each(OVERFLOWS)("overflow: %s %s", (status, message, tokens, limit) => {
  const failure = classifyError({ status, message });
  expect([failure.kind, failure.tokens, failure.limit]).toEqual(["overflow", tokens, limit]);
});

test.each(OTHERS)("no overflow: %s %s", (status, message, kind) => {
  expect(classifyError({ status, message }).kind).toBe(kind);
});

test.each([
  [413, '413 {"error":{"type":"request_too_large","message":"Request exceeds the maximum size"}}'],
  [413, "<html><title>413 Request Entity Too Large</title></html>"],
  [400, "Upstream request failed: decoded body exceeds 50331648 bytes"],
])("too many bytes names no window: %s %s", (status, message) => {
  const failure = classifyError({ status, message });
  expect(failure).toMatchObject({ kind: "overflow", tooManyBytes: true });
  expect(failure.limit).toBeUndefined();
});

test("reads how long to wait from the header, else from the text", () => {
  const message =
    "Rate limit reached on tokens per minute (TPM): Limit 6000, Used 5034, Requested 1443. Please try again in 4.77s.";
  expect(classifyError({ message })).toMatchObject({ kind: "rate-limit", retryAfterMs: 4770 });
  expect(classifyError({ message, headers: { "retry-after": "9" } }).retryAfterMs).toBe(9000);
});

test("shows the provider's sentence without its JSON", () => {
  expect(classifyError({ message: '401 {"type":"error","error":{"message":"invalid x-api-key"}}' })).toMatchObject({
    status: 401,
    message: "invalid x-api-key",
  });
});

const PROVIDER_ERRORS = join(SAMPLES, "provider-errors.json");

describe.skipIf(!existsSync(PROVIDER_ERRORS))("errors from public reports (skipped without the shared samples)", () => {
  test("every one is read rightly", () => {
    for (const { message, status, overflow, tokens, limit } of JSON.parse(readFileSync(PROVIDER_ERRORS, "utf8"))) {
      const failure = classifyError({ message, status });
      expect(failure.kind === "overflow", message).toBe(overflow);
      if (overflow) expect([failure.tokens ?? null, failure.limit ?? null], message).toEqual([tokens, limit]);
    }
  });
});
