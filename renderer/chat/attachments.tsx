import { ImagePlus, X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { IconButton } from "../ui/button.tsx";
import type { Attachment } from "./draft.ts";
import { IMAGE_TYPES, readImage } from "./read-image.ts";

const MOST_IMAGES = 10;

export async function readImages(files: File[], attachedCount: number): Promise<Attachment[]> {
  if (attachedCount + files.length > MOST_IMAGES) throw new Error(`A message can hold ${MOST_IMAGES} images.`);
  const images: Attachment[] = [];
  for (const file of files) images.push(await readImage(file));
  return images;
}

export function AttachButton({ onFiles }: { onFiles(files: File[]): void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton size="small" icon={ImagePlus} label="Attach images" onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        hidden
        multiple
        accept={IMAGE_TYPES.join()}
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}

export function Attachments({ images, onRemove }: { images: Attachment[]; onRemove(index: number): void }): ReactNode {
  if (images.length === 0) return null;
  return (
    <ul aria-label="Attached images" className="flex flex-wrap gap-2 px-3 pt-2.5">
      {images.map(({ mimeType, data }, index) => (
        <li key={index} className="flex items-start">
          <img src={`data:${mimeType};base64,${data}`} alt="" className="size-12 rounded-md border object-cover" />
          <IconButton size="small" icon={X} label={`Remove image ${index + 1}`} onClick={() => onRemove(index)} />
        </li>
      ))}
    </ul>
  );
}
