import { expect, test } from 'vitest';
import { holdsToken, maskTokens } from './keyShapes';

test.each([
  ['Authorization: Bearer dummy-token-1', 'Authorization: Bearer [hidden]'],
  ['run --api-key dummy-value --port 80', 'run --api-key [hidden] --port 80'],
  ['{"access_token": "dummy-value"}', '{"access_token": "[hidden]"}'],
  ['postgres://me:dummy@127.0.0.1/db', 'postgres://me:[hidden]@127.0.0.1/db'],
  [`got sk-${'dummy'.repeat(4)} back`, 'got [hidden] back'],
])('%s is masked', (text, masked) => {
  expect(maskTokens(text)).toBe(masked);
});

test.each([
  'qwen3:4b',
  'hf.co/someone/Some-Coder-30B-A3B-Instruct-GGUF:Q4_K_M',
  'us.vendor.some-model-4-5-20250929-v1:0',
  'http://127.0.0.1:8080/openai/v1?api-version=2025-04-01',
  'task-runner-with-a-very-long-name',
  'Bearer authentication is required',
])('%s is not taken for a key', (text) => {
  expect(holdsToken(text)).toBe(false);
});
