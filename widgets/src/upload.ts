// Sends a file from the user's computer to a Python `Receiver`; see uploads.py.
import type { Bridge } from "./bridge";

const PIECE = 2 * 2 ** 20; // bytes; Jupyter's server closes the socket on a message above 10 MiB

/**
 * Returns the ticket that `Receiver.uploaded` takes, or null if Python refused the file and has
 * said why. It rejects if the browser cannot read the file. `onProgress` gets the share sent.
 */
export async function upload(bridge: Bridge, file: File, onProgress?: (share: number) => void) {
  const begun = await bridge.call<string>("begin_upload", { name: file.name, size: file.size });
  if (!begun.ok) return null;
  const ticket = begun.result;
  for (let offset = 0; offset < file.size; offset += PIECE) {
    onProgress?.(offset / file.size);
    const piece = await file.slice(offset, offset + PIECE).arrayBuffer();
    if (!(await bridge.call("continue_upload", { ticket, offset }, [piece])).ok) return null;
  }
  onProgress?.(1);
  return ticket;
}
