// Package control is the line protocol between package embedded and the
// apiserver command.
package control

// The commands, sent one to a line.
const (
	Restart = "restart"
	Compact = "compact"
)

// Reply is one line of JSON, sent after the start and after each command.
type Reply struct {
	Error string // empty on success
	Host  string // the server's URL
	Token string // a bearer token that may do everything
	CA    []byte // PEM certificates that vouch for the server
}
