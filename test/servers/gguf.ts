// Writes GGUF version 3: a header, metadata, an index of the tensors, then their data.
const ALIGNMENT = 32;
const ARRAY = 9;
const [FLOAT32_TENSOR, BFLOAT16_TENSOR] = [0, 30];

const raw = (typed) => Buffer.from(typed.buffer, typed.byteOffset, typed.byteLength);
const u32 = (n) => raw(Uint32Array.of(n));
const u64 = (n) => raw(BigUint64Array.of(BigInt(n)));
const str = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);

const TYPES = {
  u32: { code: 4, encode: u32 },
  i32: { code: 5, encode: (n) => raw(Int32Array.of(n)) },
  f32: { code: 6, encode: (n) => raw(Float32Array.of(n)) },
  bool: { code: 7, encode: (flag) => Buffer.of(Number(flag)) },
  str: { code: 8, encode: str },
};

export type Metadata = [key: string, type: keyof typeof TYPES, value: unknown][];
/** A shape begins with the length of a row. Sixteen bits stand for a bfloat16. */
export type Tensors = Record<string, { shape: number[]; data: Float32Array | Uint16Array }>;

/** Each tensor's size must be a multiple of the alignment. */
export function gguf(metadata: Metadata, tensors: Tensors): Buffer {
  let offset = 0;
  const index = Object.entries(tensors).map(([name, { shape, data }]) => {
    const type = data instanceof Float32Array ? FLOAT32_TENSOR : BFLOAT16_TENSOR;
    const row = [str(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(type), u64(offset)];
    offset += data.byteLength;
    return Buffer.concat(row);
  });
  const header = [Buffer.from('GGUF'), u32(3), u64(index.length), u64(metadata.length)];
  const head = Buffer.concat([...header, ...metadata.map(entry), ...index]);
  const padding = Buffer.alloc((ALIGNMENT - (head.length % ALIGNMENT)) % ALIGNMENT);
  return Buffer.concat([head, padding, ...Object.values(tensors).map(({ data }) => raw(data))]);
}

function entry([key, type, value]: Metadata[number]): Buffer {
  const { code, encode } = TYPES[type];
  if (!Array.isArray(value)) return Buffer.concat([str(key), u32(code), encode(value)]);
  return Buffer.concat([str(key), u32(ARRAY), u32(code), u64(value.length), ...value.map((item) => encode(item))]);
}
