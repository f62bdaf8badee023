// The default model's weights: fetched from Hugging Face, converted by Ollama and quantised by llama.cpp.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { downloadFile, HUB_URL, listFiles } from '@huggingface/hub';
import { cacheFolder } from '../../scripts/lib/programs.mjs';
import { createInOllama, install, LLAMA_CPP, OLLAMA, type Place, serve } from '../servers/serve';

const SOURCE_FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors'];

/** The path of a SmolLM2 model as GGUF, which is made on first use and kept in the per-user cache. */
export async function weightsOf(repo: string, quantisation: string): Promise<string> {
  const folder = join(cacheFolder, 'models', repo);
  const weights = join(folder, `${quantisation}.gguf`);
  if (existsSync(weights)) return weights;
  mkdirSync(folder, { recursive: true });
  const scratch = mkdtempSync(join(folder, 'making-'));
  try {
    console.error(`Fetching ${repo} into ${folder}`);
    await download(repo, scratch);
    const made = join(scratch, 'made.gguf');
    const prepare = async (place: Place, env) => quantise(await convert(scratch, place, env), made, quantisation);
    await (await serve({ ...OLLAMA, prepare })).stop();
    renameSync(made, weights);
    return weights;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function download(repo: string, folder: string): Promise<void> {
  for await (const { path, size, oid } of listFiles({ repo })) {
    if (!SOURCE_FILES.includes(path)) continue;
    // The listing has told us this already, and not every mirror of the hub can answer the client's own probe.
    const downloadInfo = { size, etag: oid, url: `${HUB_URL}/${repo}/resolve/main/${path}` };
    const file = await downloadFile({ repo, path, downloadInfo });
    await writeFile(join(folder, path), file.stream());
  }
}

/** Returns the path of the GGUF file in Ollama's store. */
async function convert(source: string, place: Place, env): Promise<string> {
  await createInOllama(place, env, 'converted', [`FROM ${source}`]);
  const manifest = join(env.OLLAMA_MODELS, 'manifests/registry.ollama.ai/library/converted/latest');
  const { layers } = JSON.parse(readFileSync(manifest, 'utf8'));
  const { digest } = layers.find(({ mediaType }) => mediaType.endsWith('.model'));
  return join(env.OLLAMA_MODELS, 'blobs', digest.replace(':', '-'));
}

async function quantise(from: string, to: string, quantisation: string): Promise<void> {
  // Ollama does not recognise SmolLM2's way of splitting text, and records the wrong one.
  const splitting = ['--override-kv', 'tokenizer.ggml.pre=str:smollm'];
  const program = install({ ...LLAMA_CPP, program: 'llama-quantize' });
  await promisify(execFile)(program, [...splitting, from, to, quantisation]);
}
