import { expect, test } from 'vitest';
import { coversHost, hostOf } from './hostRules';

test.each([
  ['example.com', 'https://example.com/a', true],
  [' HTTPS://Example.com/path ', 'http://example.com:8080', true],
  ['example.com:443', 'https://example.com', true],
  ['*.example.com', 'https://a.b.example.com', true],
  ['5432', 'http://127.0.0.1:5432', true],
  ['localhost:80', 'http://[::1]', true],
  ['example.com', 'https://a.example.com', false],
  ['*.example.com', 'https://badexample.com', false],
  ['example.com:8080', 'https://example.com', false],
  ['localhost:5432', 'http://localhost:6379', false],
  ['*', 'https://example.com', false],
  ['', 'https://example.com', false],
])('%j covers %s: %s', (rule, address, covers) => {
  expect(coversHost([rule], hostOf(new URL(address)))).toBe(covers);
});
