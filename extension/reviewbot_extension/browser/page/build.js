// Set to a digest of the files when the extension is written.
export const BUILD = "";
