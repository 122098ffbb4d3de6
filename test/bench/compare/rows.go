package main

// A row is one figure that one benchmark reports. Several rows may share a benchmark.
type row struct {
	work   string
	bench  string // without the "Benchmark" prefix
	metric string // the unit in the benchmark's output
	target target
}

type section struct {
	title string
	rows  []row
}

const (
	cpu  = "cpu-ns/op"
	wall = "ns/op"

	// serverBench is too slow to start for the short form, or to repeat.
	serverBench = "Server"
)

var sections = []section{
	{"Delivery", []row{
		{"CPU per update, 1 handler", "Update/handlers=1", cpu, times(3)},
		{"CPU per update, 10 handlers", "Update/handlers=10", cpu, times(8)},
		{"CPU per update, 100 handlers", "Update/handlers=100", cpu, times(30)},
		{"CPU per update, 1,000 handlers", "Update/handlers=1000", cpu, times(50)},
		{"CPU per update, 100 handlers that enqueue a key", "UpdateEnqueue", cpu, noWorse},
		{"The watch's own share of each of those", "WatchAlone", cpu, noWorse},
		{"Updates beside 8 ByIndex loops on 50k objects", "UpdateBesideReaders", "ops/s", noWorse},
		{"CPU per add and delete that the transform refuses", "RefusedObject", cpu, noWorse},
		{"CPU per update, unshared informer", "UnsharedUpdate", cpu, noWorse},
		{"CPU per add or delete, 1 handler", "AddAndDelete", cpu, noWorse},
		{"CPU per object of a resync", "Resync", cpu, noWorse},
		{"Allocations per update, 1 handler", "Update/handlers=1", "mallocs/op", noWorse},
		{"Allocations per update, 100 handlers", "Update/handlers=100", "mallocs/op", noWorse},
		{"Delay of a lone event (p50), 1 handler", "LoneEvent/handlers=1", "p50-ns", noWorse},
		{"Delay of a lone event (p50), 100 handlers", "LoneEvent/handlers=100", "p50-ns", noWorse},
		{"Delay of a lone event (p50), a handler that compares pod specs", "LoneEventDeepHandler", "p50-ns", noWorse},
	}},
	{"Handlers that come and go", []row{
		{"Add, sync and remove a handler, 10k objects", "HandlerChurn/objects=10000", "ops/s", times(100)},
		{"Add, sync and remove a handler, no objects", "HandlerChurn/objects=0", "ops/s", noWorse},
		{"Time inside AddEventHandler (p50), 10k objects", "HandlerChurn/objects=10000", "add-p50-ns", noWorse},
		{"Event delay (p99) for others during that churn", "DelayDuringChurn", "p99-ns", noWorse},
	}},
	{"Memory", []row{
		{"Heap and stack per idle handler", "IdleHandler", "held-B", times(20)},
		{"Goroutines per idle handler", "IdleHandler", "goroutines", atMost(0)},
		{"Heap and stack per idle informer", "IdleInformer", "held-B", target{gain: 1.2, unsteady: true}},
		{"Heap with 100 handlers blocked for 100k updates", "BlockedHandlers", "blocked-B", times(30)},
		{"Heap still held after they drain", "BlockedHandlers", "drained-B", noWorse},
		{"Store bytes per object, 3 indexes", "StoreBytes", "held-B", times(1.8)},
		{"Bytes of a store with one object", "SmallStoreBytes", "held-B", noWorse},
		{"Peak over steady heap, paged relist of 50k objects", "RelistPeak/paged", "peak/steady", atMost(1.1)},
		{"Peak over steady heap, streamed relist of 50k objects", "RelistPeak/streamed", "peak/steady", atMost(1.1)},
		{"Peak over steady heap, first list stripped by 90%", "TransformPeak", "peak/steady", noWorse},
	}},
	{"Listing", []row{
		{"Handler synced on 200k objects, list: CPU", "Sync/list", cpu, times(2.5)},
		{"Handler synced on 200k objects, list: elapsed", "Sync/list", wall, times(2.5)},
		{"Handler synced on 200k objects, stream: CPU", "Sync/stream", cpu, times(3)},
		{"Handler synced on 200k objects, stream: elapsed", "Sync/stream", wall, times(3)},
		{"CPU per unchanged object of a relist", "Relist", cpu, noWorse},
		{"Pager List of 50k objects", "Pager/List", cpu, noWorse},
		{"Pager EachListItem of 50k objects", "Pager/EachListItem", cpu, noWorse},
	}},
	{"Store of 200k objects", []row{
		{"ByIndex, 200 results", "StoreByIndex", cpu, times(5)},
		{"ListAllByNamespace, 200 results", "ListAllByNamespace", cpu, noWorse},
		{"Index, 200 results", "StoreIndex", cpu, noWorse},
		{"Index with 200 overlapping values", "StoreIndexOverlapping", cpu, noWorse},
		{"Bytes that it allocates", "StoreIndexOverlapping", "alloc-B/op", noWorse},
		{"IndexKeys, 200 results", "StoreIndexKeys", cpu, noWorse},
		{"List", "StoreList", cpu, times(1.5)},
		{"ListKeys", "StoreListKeys", cpu, noWorse},
		{"GetByKey", "StoreGetByKey", cpu, noWorse},
		{"Add", "StoreAddDelete", cpu, noWorse},
		{"Update", "StoreUpdate", cpu, noWorse},
		{"Delete", "StoreAddDelete", "delete-cpu-ns", noWorse},
		{"Replace", "StoreReplace", cpu, noWorse},
		{"GetByKey (p99) while List loops", "WhileListLoops", "p99-ns", noWorse},
		{"Writes while List loops", "WhileListLoops", "writes/s", noWorse},
		{"Longest read pause while a store grows to 300k", "ReadPauseWhileGrowing", "longest-ns", noWorse},
	}},
	{"Queues", []row{
		{"FIFO, Add and Pop", "Queue/FIFO", cpu, noWorse},
		{"DeltaFIFO, Add and Pop", "Queue/DeltaFIFO", cpu, noWorse},
		{"RealFIFO, Add and Pop", "Queue/RealFIFO", cpu, noWorse},
	}},
	{"End to end, with decoding of 5.5 KB pods", []row{
		{"Protobuf: CPU per update, 1 handler", "ProtobufUpdate/handlers=1", cpu, noWorse},
		{"Protobuf: CPU per update, 100 handlers", "ProtobufUpdate/handlers=100", cpu, times(3)},
		{"Protobuf: CPU per update, 1,000 handlers", "ProtobufUpdate/handlers=1000", cpu, times(15)},
		{"Protobuf: CPU per pod of a first list", "ProtobufList", cpu, noWorse},
		{"Protobuf: CPU per unchanged pod of a relist", "ProtobufList", "relist-cpu-ns", noWorse},
		{"Protobuf: CPU per pod of a first stream", "ProtobufStream", cpu, noWorse},
		{"Protobuf: CPU per unchanged pod of a streamed relist", "ProtobufStream", "relist-cpu-ns", noWorse},
		{"JSON: CPU per update, 1 handler", "JSONUpdate/handlers=1", cpu, noWorse},
		{"JSON: CPU per update, 100 handlers", "JSONUpdate/handlers=100", cpu, noWorse},
	}},
	{"Real API server, 2,000 custom resources", []row{
		{"Sync, 1 handler: CPU per object", serverBench, cpu, noWorse},
		{"Sync, 1 handler: elapsed per object", serverBench, wall, noWorse},
		{"Watch, 100 handlers: CPU per event", serverBench, "event-cpu-ns", noWorse},
		{"Watch, 100 handlers: elapsed per event", serverBench, "event-ns", noWorse},
	}},
}

// growthSections have no targets. Each benchmark has the sub-benchmarks in scales.
var growthSections = []section{
	{"100,000 and 1 million objects", []row{
		{work: "CPU per object to sync", bench: "GrowthObjects", metric: cpu},
		{work: "CPU per update", bench: "GrowthObjects", metric: "update-cpu-ns"},
		{work: "Bytes per object, the object excluded", bench: "GrowthObjects", metric: "held-B"},
	}},
	{"10,000 and 100,000 handlers", []row{
		{work: "CPU per handler to add and sync", bench: "GrowthHandlers", metric: cpu},
		{work: "CPU per callback", bench: "GrowthHandlers", metric: "callback-cpu-ns"},
		{work: "Heap and stack per handler", bench: "GrowthHandlers", metric: "held-B"},
	}},
	{"1,000 and 10,000 informers", []row{
		{work: "CPU per informer to start and sync", bench: "GrowthInformers", metric: cpu},
		{work: "Heap and stack per informer", bench: "GrowthInformers", metric: "held-B"},
	}},
}

var scales = []string{"/scale=1", "/scale=10"}

// tooLargeForUpstream would take it 2.5 GB and 200,000 goroutines.
const tooLargeForUpstream = "GrowthHandlers/scale=10"
