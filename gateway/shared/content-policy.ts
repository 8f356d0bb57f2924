/** Sent with the page by the desktop app and by `tidemark serve`. Nothing remote can load, and no text can run. */
export const contentSecurityPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  // Menus and dialogs position themselves and lock scrolling with generated styles.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");
