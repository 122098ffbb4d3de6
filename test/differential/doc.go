// Package differential runs reinform's informers and reflectors beside client-go's in one process.
// Generated histories show that they behave alike, and one TestDiffers test shows each way in which
// they are meant not to. See docs/differential.md.
package differential
