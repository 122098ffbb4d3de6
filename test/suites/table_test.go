package suites

const (
	clientGo          = "k8s.io/client-go"
	apiserver         = "k8s.io/apiserver"
	controllerRuntime = "sigs.k8s.io/controller-runtime"

	// The k8s.io modules are at the versions in ../go.mod.
	controllerRuntimeVersion = "v0.25.3"
)

// A suite is the tests of one package.
type suite struct {
	module, dir string

	// passes is how many top-level tests and examples must pass, and specs how many Ginkgo specs.
	passes, specs int
	// Of a replaced package's total tests, extracted need only the exported API.
	extracted, total int
	// envtest is set if the tests start a real server.
	envtest bool
}

var suites = []suite{
	{module: clientGo, dir: "tools/cache", passes: 97, extracted: 96, total: 186},
	{module: clientGo, dir: "tools/cache/synctrack", passes: 10, extracted: 10, total: 10},
	{module: clientGo, dir: "tools/cache/testing", passes: 2, extracted: 2, total: 2},
	{module: clientGo, dir: "tools/pager", passes: 2, extracted: 2, total: 3},

	{module: clientGo, dir: "rest", passes: 115},
	{module: clientGo, dir: "rest/watch", passes: 3},
	{module: clientGo, dir: "dynamic", passes: 12},
	{module: clientGo, dir: "tools/watch", passes: 13},
	{module: clientGo, dir: "tools/leaderelection", passes: 13},
	{module: clientGo, dir: "dynamic/dynamicinformer", passes: 4},
	{module: clientGo, dir: "dynamic/dynamiclister", passes: 4},
	{module: clientGo, dir: "metadata", passes: 5},
	{module: clientGo, dir: "metadata/fake", passes: 3},
	{module: clientGo, dir: "metadata/metadatainformer", passes: 3},
	{module: clientGo, dir: "metadata/metadatalister", passes: 4},
	{module: clientGo, dir: "kubernetes_test", passes: 9},
	{module: clientGo, dir: "testing/internal", passes: 1},
	{module: clientGo, dir: "util/certificate/csr", passes: 1},
	{module: clientGo, dir: "examples/fake-client", passes: 1},

	{module: apiserver, dir: "pkg/storage/cacher", passes: 135},
	{module: apiserver, dir: "pkg/admission/plugin/policy/internal/generic", passes: 6},
	{module: apiserver, dir: "pkg/admission/configuration", passes: 8},
	{module: apiserver, dir: "pkg/admission/plugin/resourcequota", passes: 7},

	{module: controllerRuntime, dir: "pkg/internal/source", passes: 1, specs: 18},
	{module: controllerRuntime, dir: "pkg/cache/internal", passes: 1, specs: 1},
	{module: controllerRuntime, dir: "pkg/cache", passes: 10, specs: 276, envtest: true},
	{module: controllerRuntime, dir: "pkg/source", passes: 1, specs: 19, envtest: true},
}

// A cause is one of the only grounds on which a test need not pass at its first attempt.
type cause string

const (
	// The test is not run.
	deliberate cause = "a deliberate difference"
	// The test is run, and must skip itself.
	skipsItself cause = "it skips itself, on upstream too"
	// The Ginkgo spec is run, and must pass within maxAttempts.
	racy cause = "it races, on upstream too"
)

const maxAttempts = 3

// An exception covers the tests, subtests or specs of a suite whose full name matches a pattern.
type exception struct {
	suite, pattern string
	cause          cause
	reason         string
}

// exceptions is the whole list: any other skip or retry fails its suite, and so does an entry that
// matches nothing.
var exceptions = []exception{
	{
		"apiserver.pkg.storage.cacher", `^TestLists/.*/List/test_List_with_limit_at_resource_version_0`, skipsItself,
		"the shared storage tests leave this case out for a watch cache, which ignores the limit at version 0",
	},
	{
		"controller-runtime.pkg.source", `should provide Foo Events$`, skipsItself,
		"it is marked as pending and is empty",
	},
	{
		"controller-runtime.pkg.cache", `(when context is|to be) cancelled$`, racy,
		"it starts an informer and expects it not to have synced by the next statement",
	},
}
