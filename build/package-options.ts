/** electron-builder's arguments. A deb must name a home page, so without one Linux gets only the AppImage. */
export function listPackageOptions(args: string[]): string[] {
  const hasHomePage = args.some((arg) => arg.includes(".extraMetadata.homepage"));
  const targets = hasHomePage ? [] : ["-c.linux.target=AppImage"];
  const namesTarget = args.some((arg) => arg.includes(".linux.target"));
  return ["--config=build/electron-builder.yml", "--publish=never", ...(namesTarget ? [] : targets), ...args];
}
