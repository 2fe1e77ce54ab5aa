// Package manual has no code. Its tests hold README.md and the pages in docs to
// the product: every Go snippet compiles, and every link leads somewhere.
//
// A snippet that starts with a package clause starts a file, and one that does not
// continues the file above it. The files of a page that name the same package are
// compiled together. The README leaves out imports, so each of its snippets must be
// part of one in the docs.
package manual
