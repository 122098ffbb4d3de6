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

	// serverPrefix begins the name of each benchmark that needs the real API server.
	serverPrefix = "Server/"
)

var sections = []section{
	{"Decoding included: CPU, with nothing changed but the swap", []row{
		{"Per update, JSON pod", "JSONUpdate/pods", cpu, times(5).onV38(3.5)},
		{"Per update, typed custom resource", "JSONUpdate/workflows", cpu, times(4).onV38(3)},
		{"Per update, unstructured pod", "JSONUpdate/unstructured", cpu, times(3)},
		{"Per update, protobuf pod", "ProtobufUpdate/handlers=1", cpu, times(1.15).onV38(1.1)},
		{"Per update, protobuf pod, 100 handlers", "ProtobufUpdate/handlers=100", cpu, times(3)},
		{"Per update, protobuf pod, 1,000 handlers", "ProtobufUpdate/handlers=1000", cpu, times(15)},
		{"Per object of a list, JSON pod", "JSONList/pods", cpu, times(2.5).onV38(2)},
		{"Per object of a list, typed custom resource", "JSONList/workflows", cpu, times(2.5).onV38(2)},
		{"Per object of a list, unstructured pod", "JSONList/unstructured", cpu, times(2.5).onV38(2)},
		{"Per object of a list, protobuf pod", "ProtobufList", cpu, noWorse},
		{"Per object of a relist, protobuf pod", "ProtobufList", "relist-cpu-ns", noWorse},
		{"Per object of a stream, protobuf pod", "ProtobufStream", cpu, noWorse},
		{"Per object of a streamed relist, protobuf pod", "ProtobufStream", "relist-cpu-ns", noWorse},
	}},
	{"Real API server: the client's CPU per custom resource", []row{
		{"Sync, typed", serverPrefix + "typed", cpu, times(3)},
		{"Watch, typed", serverPrefix + "typed", "event-cpu-ns", times(3)},
		{"Sync, unstructured", serverPrefix + "unstructured", cpu, times(3)},
		{"Watch, unstructured", serverPrefix + "unstructured", "event-cpu-ns", times(3)},
	}},
	{"Heap per cached object, with nothing changed but the swap", []row{
		{"3,000 pods from JSON", "Heap/pods", "synced-B", times(1.12)},
		{"2,000 unstructured pods", "Heap/unstructured", "synced-B", noWorse},
	}},
	{"With ShareMemory", []row{
		{"Heap per object, 50,000 pods from protobuf", "SharedHeap/pods", "synced-B", times(2.5)},
		{"The same, after an update to each", "SharedHeap/pods", "updated-B", times(2.5)},
		{"Peak resident memory of that process", "SharedHeap/pods", "resident-B", noTarget},
		{"Heap per object, 5,000 unstructured pods", "SharedHeap/unstructured", "synced-B", times(2.7)},
		{"Heap per object, 3,000 unstructured workflows", "SharedHeap/workflows", "synced-B", times(3.3)},
		{"Heap per object, 5,000 pods with nothing in common", "SharedHeap/unrelated", "synced-B", noTarget},
		{"CPU per object of a list, JSON pod", "SharedList/pods", cpu, times(1.5)},
		{"CPU per object of a list, unstructured pod", "SharedList/unstructured", cpu, noWorse},
		{"CPU per object of a list, protobuf pod", "SharedList/protobuf", cpu, noTarget},
		{"CPU per update, JSON pod", "SharedUpdate/pods", cpu, noWorse},
		{"CPU per update, protobuf pod", "SharedUpdate/protobuf", cpu, noTarget},
	}},
	{"3,000 tenants of 5 objects: scoped handlers against filters", []row{
		{"CPU to add and sync a tenant's handler", "Tenants", cpu, times(1000)},
		{"CPU per update to a tenant's object", "Tenants", "update-cpu-ns", times(300)},
	}},
	{"Delivery alone", []row{
		{"CPU per update, 1 handler", "Update/handlers=1", cpu, times(3)},
		{"CPU per update, 10 handlers", "Update/handlers=10", cpu, times(8)},
		{"CPU per update, 100 handlers", "Update/handlers=100", cpu, times(30)},
		{"CPU per update, 1,000 handlers", "Update/handlers=1000", cpu, times(50)},
		{"CPU per update, 100 handlers that enqueue a key", "UpdateEnqueue", cpu, noWorse},
		{"CPU per update, unshared informer", "UnsharedUpdate", cpu, noWorse},
		{"Allocations per update, 1 handler", "Update/handlers=1", "mallocs/op", noWorse},
		{"Updates beside 8 ByIndex loops on 50k objects", "UpdateBesideReaders", "ops/s", noWorse},
		{"CPU per add or delete", "AddAndDelete", cpu, noWorse},
		{"CPU per add and delete that the transform refuses", "RefusedObject", cpu, noWorse},
		{"CPU per object of a resync", "Resync", cpu, noWorse},
		{"Delay of a lone event (p50), 1 handler", "LoneEvent/handlers=1", "p50-ns", noWorse},
		{"Delay of a lone event (p50), 100 handlers", "LoneEvent/handlers=100", "p50-ns", noWorse},
		{"Delay of a lone event (p50), comparing pod specs", "LoneEventDeepHandler", "p50-ns", noWorse},
		{"Add, sync and remove a handler, 10k objects", "HandlerChurn", "ops/s", times(100)},
		{"Event delay (p99) for others during that churn", "DelayDuringChurn", "p99-ns", noWorse},
	}},
	{"Memory besides the objects", []row{
		{"Heap and stack per idle handler", "IdleHandler", "held-B", times(20)},
		{"Goroutines per idle handler", "IdleHandler", "goroutines", atMost(0)},
		{"Heap and stack per idle informer", "IdleInformer", "held-B", target{gain: 1.2, unsteady: true}},
		{"Heap with 100 handlers blocked for 100k updates", "BlockedHandlers", "blocked-B", times(30)},
		{"Heap still held after they drain", "BlockedHandlers", "drained-B", atMost(1e6)},
		{"Store bytes per object, 3 indexes", "StoreBytes", "held-B", times(1.8)},
		{"Bytes of a store with one object", "SmallStoreBytes", "held-B", noWorse},
	}},
	{"Listing alone", []row{
		{"Peak over steady heap, paged relist of 50k objects", "RelistPeak/paged", "peak/steady", atMost(1.1)},
		{"Peak over steady heap, streamed relist of 50k objects", "RelistPeak/streamed", "peak/steady", atMost(1.1)},
		{"Peak over steady heap, first list stripped by 90%", "TransformPeak", "peak/steady", atMost(1.3)},
		{"CPU to sync a handler on 200k objects, list", "Sync/list", cpu, times(2.5)},
		{"CPU to sync a handler on 200k objects, stream", "Sync/stream", cpu, times(3)},
		{"Pager List of 50k objects", "Pager/List", cpu, noWorse},
		{"Pager EachListItem of 50k objects", "Pager/EachListItem", cpu, noWorse},
	}},
	{"Store of 200k objects", []row{
		{"ByIndex, 200 results", "StoreByIndex", cpu, times(5)},
		{"ListAllByNamespace, 200 results", "ListAllByNamespace", cpu, noWorse},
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
	}},
	{"Other stores and queues", []row{
		{"Longest read pause while a store grows to 300k", "ReadPauseWhileGrowing", "longest-ns", noWorse},
		{"Index, 200 overlapping values on 10k objects", "StoreIndexOverlapping", cpu, noWorse},
		{"Bytes that such a query allocates", "StoreIndexOverlapping", "alloc-B/op", noWorse},
		{"FIFO, Add and Pop", "Queue/FIFO", cpu, noWorse},
		{"DeltaFIFO, Add and Pop", "Queue/DeltaFIFO", cpu, noWorse},
		{"RealFIFO, Add and Pop", "Queue/RealFIFO", cpu, noWorse},
	}},
}

// growthSections have no targets. Each benchmark has the sub-benchmarks small and large.
var growthSections = []section{
	{"30,000 and 300,000 objects", []row{
		{work: "CPU per object to sync", bench: "GrowthObjects", metric: cpu},
		{work: "CPU per update", bench: "GrowthObjects", metric: "update-cpu-ns"},
		{work: "Bytes per object, the object excluded", bench: "GrowthObjects", metric: "held-B"},
	}},
	{"1,000 and 10,000 protobuf pods with ShareMemory", []row{
		{work: "CPU per object of a list", bench: "GrowthShared", metric: cpu},
	}},
	{"10,000 and 100,000 handlers", []row{
		{work: "CPU per handler to add and sync", bench: "GrowthHandlers", metric: cpu},
		{work: "CPU per callback", bench: "GrowthHandlers", metric: "callback-cpu-ns"},
		{work: "Heap and stack per handler", bench: "GrowthHandlers", metric: "held-B"},
	}},
	{"300 and 30,000 tenants", []row{
		{work: "CPU to add and sync a tenant's handler", bench: "GrowthTenants", metric: cpu},
		{work: "CPU per update", bench: "GrowthTenants", metric: "update-cpu-ns"},
	}},
	{"1,000 and 10,000 informers", []row{
		{work: "CPU per informer to start and sync", bench: "GrowthInformers", metric: cpu},
		{work: "Heap and stack per informer", bench: "GrowthInformers", metric: "held-B"},
	}},
}

const small, large = "/small", "/large"

// oursOnly is the benchmarks that would take upstream gigabytes, or tell nothing new of it.
var oursOnly = []string{"GrowthHandlers" + large, "GrowthTenants" + large, "GrowthShared" + large}
