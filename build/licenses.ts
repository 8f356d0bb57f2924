import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The notices of the packages that these files come from. Bundling drops them, and their licences ask for them. */
export function collectLicenses(files: string[]): string {
  const folders = new Set(files.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  return [...folders]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const notices = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)(\.md|\.txt|-\w+)?$/i.test(file));
      const texts = notices.map((file) => readFileSync(join(folder, file), "utf8"));
      return [`## ${name} ${version} (${license})`, ...texts].join("\n\n");
    })
    .join("\n\n");
}
