// Reads the columns that `pack.rs` writes.

/** @param {string} packed */
async function unpackBytes(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {string} packed */
export async function unpackNumbers(packed) {
  const bytes = await unpackBytes(packed);
  let count = 0;
  for (let at = 0; at < bytes.length; at++) count += 1 - (bytes[at] >> 7);
  const values = new Float64Array(count);
  for (let index = 0, at = 0; index < values.length; index++) {
    const sign = bytes[at] & 1 ? -1 : 1;
    let size = (bytes[at] & 127) >> 1;
    // Shifts would stop at 32 bits.
    for (let weight = 64; bytes[at++] >= 128; weight *= 128) size += (bytes[at] & 127) * weight;
    values[index] = sign * size;
  }
  return values;
}

/** The sum of the numbers before each, and then of all. @param {string} packed */
export async function unpackSums(packed) {
  const values = await unpackNumbers(packed);
  const sums = new Float64Array(values.length + 1);
  for (let index = 0; index < values.length; index++) sums[index + 1] = sums[index] + values[index];
  return sums;
}

/** @param {string} packed */
export async function unpackTexts(packed) {
  return new TextDecoder()
    .decode(await unpackBytes(packed))
    .split("\n")
    .slice(0, -1);
}
