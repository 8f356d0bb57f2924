import { readAsBase64 } from "../ui/base64.ts";
import type { Attachment } from "./draft.ts";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;
const MOST_BYTES = 20 * 2 ** 20;
/** Decoding takes four bytes a pixel, however small the file. */
const MOST_PIXELS = 100_000_000;
/** Ten of these fit one request to the gateway. */
const MOST_SENT_BYTES = 2 ** 20;
/** Providers scale a larger image down themselves, or refuse it. */
const LONGEST_SENT_EDGE = 2000;

export async function readImage(file: File): Promise<Attachment> {
  const mimeType = IMAGE_TYPES.find((type) => type === file.type);
  if (!mimeType) throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image.`);
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is larger than 20 MB.`);
  const { width, height } = await measure(file);
  if (width * height > MOST_PIXELS) throw new Error(`${file.name} has more than 100 megapixels.`);
  if (file.size > MOST_SENT_BYTES || Math.max(width, height) > LONGEST_SENT_EDGE) {
    return { mimeType: "image/jpeg", data: await readAsBase64(await shrink(file)) };
  }
  return { mimeType, data: await readAsBase64(file) };
}

/** From its header, without decoding it. */
function measure(file: File): Promise<{ width: number; height: number }> {
  const image = new Image();
  return new Promise<HTMLImageElement>((resolve, reject) => {
    image.onload = () => resolve(image);
    image.onerror = () => reject(new Error(`${file.name} is damaged, or is not an image.`));
    image.src = URL.createObjectURL(file);
  }).finally(() => URL.revokeObjectURL(image.src));
}

/** As a JPEG, which every provider takes. */
async function shrink(file: File): Promise<Blob> {
  const bitmap = await createImageBitmap(file);
  try {
    for (let scale = Math.min(1, LONGEST_SENT_EDGE / Math.max(bitmap.width, bitmap.height)); ; scale *= 0.75) {
      const scaled = (length: number): number => Math.max(1, Math.round(length * scale));
      const canvas = new OffscreenCanvas(scaled(bitmap.width), scaled(bitmap.height));
      // A new canvas has no context of another kind.
      const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
      // What was transparent would otherwise be black.
      context.fillStyle = "white";
      context.fillRect(0, 0, canvas.width, canvas.height);
      context.imageSmoothingQuality = "high";
      context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
      const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
      if (blob.size <= MOST_SENT_BYTES) return blob;
    }
  } finally {
    bitmap.close();
  }
}
