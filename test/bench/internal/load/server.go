package load

// ServerVariable names the environment variable in which the compare command
// passes a Server to the benchmarks, as JSON.
const ServerVariable = "BENCH_SERVER"

// Server describes a real API server that holds generated workflows.
type Server struct {
	Host, Token  string
	CA           []byte
	Workflows    int
	EmptyVersion string // a resourceVersion from before the first workflow
}
