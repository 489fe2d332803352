// Package interop tests the built binary, and the files shipped with it, against programs that we did not write.
// `make interop` runs it against moto and local tools; `make live` runs one scenario in a real account.
package interop
