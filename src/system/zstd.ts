// @lazy-bundle zstd
import {Decompress} from 'fzstd';

/** Returns a function that takes the chunks of a zstd file in order, and passes the unpacked bytes to `onBytes`. */
export function createUnpacker(onBytes: (bytes: Buffer) => void): (chunk: Buffer) => void {
  const unpacker = new Decompress((bytes) =>
    onBytes(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)),
  );
  // The unpacker keeps what it is given, and the caller may reuse the chunk.
  return (chunk) => unpacker.push(Buffer.from(chunk));
}
