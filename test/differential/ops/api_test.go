package ops

import (
	upcache "k8s.io/client-go/tools/cache"
	upsynctrack "k8s.io/client-go/tools/cache/synctrack"
	upframework "k8s.io/client-go/tools/cache/testing"
	uppager "k8s.io/client-go/tools/pager"

	"example.com/reinform/cache"
	"example.com/reinform/cache/synctrack"
	framework "example.com/reinform/cache/testing"
	"example.com/reinform/pager"
)

// api has each name that the tests use: a function, a variable, or the zero
// value of a type.
var api = map[string]twin{
	"NewStore":                               {upcache.NewStore, cache.NewStore},
	"NewIndexer":                             {upcache.NewIndexer, cache.NewIndexer},
	"NewThreadSafeStore":                     {upcache.NewThreadSafeStore, cache.NewThreadSafeStore},
	"WithTransformer":                        {upcache.WithTransformer, cache.WithTransformer},
	"NewUndeltaStore":                        {upcache.NewUndeltaStore, cache.NewUndeltaStore},
	"NewTTLStore":                            {upcache.NewTTLStore, cache.NewTTLStore},
	"NewExpirationStore":                     {upcache.NewExpirationStore, cache.NewExpirationStore},
	"NewFakeExpirationStore":                 {upcache.NewFakeExpirationStore, cache.NewFakeExpirationStore},
	"NewIntegerResourceVersionMutationCache": {upcache.NewIntegerResourceVersionMutationCache, cache.NewIntegerResourceVersionMutationCache},
	"NewFIFO":                                {upcache.NewFIFO, cache.NewFIFO},
	"NewDeltaFIFO":                           {upcache.NewDeltaFIFO, cache.NewDeltaFIFO},
	"NewDeltaFIFOWithOptions":                {upcache.NewDeltaFIFOWithOptions, cache.NewDeltaFIFOWithOptions},
	"NewRealFIFO":                            {upcache.NewRealFIFO, cache.NewRealFIFO},
	"NewRealFIFOWithOptions":                 {upcache.NewRealFIFOWithOptions, cache.NewRealFIFOWithOptions},
	"NewHeap":                                {upcache.NewHeap, cache.NewHeap},
	"NewGenericLister":                       {upcache.NewGenericLister, cache.NewGenericLister},
	"ListAll":                                {upcache.ListAll, cache.ListAll},
	"ListAllByNamespace":                     {upcache.ListAllByNamespace, cache.ListAllByNamespace},
	"NewSharedIndexInformer":                 {upcache.NewSharedIndexInformer, cache.NewSharedIndexInformer},
	"MetaNamespaceKeyFunc":                   {upcache.MetaNamespaceKeyFunc, cache.MetaNamespaceKeyFunc},
	"MetaNamespaceIndexFunc":                 {upcache.MetaNamespaceIndexFunc, cache.MetaNamespaceIndexFunc},
	"DeletionHandlingMetaNamespaceKeyFunc":   {upcache.DeletionHandlingMetaNamespaceKeyFunc, cache.DeletionHandlingMetaNamespaceKeyFunc},
	"DeletionHandlingObjectToName":           {upcache.DeletionHandlingObjectToName, cache.DeletionHandlingObjectToName},
	"IndexFuncToKeyFuncAdapter":              {upcache.IndexFuncToKeyFuncAdapter, cache.IndexFuncToKeyFuncAdapter},
	"ObjectToName":                           {upcache.ObjectToName, cache.ObjectToName},
	"MetaObjectToName":                       {upcache.MetaObjectToName, cache.MetaObjectToName},
	"SplitMetaNamespaceKey":                  {upcache.SplitMetaNamespaceKey, cache.SplitMetaNamespaceKey},
	"NewObjectName":                          {upcache.NewObjectName, cache.NewObjectName},
	"ParseObjectName":                        {upcache.ParseObjectName, cache.ParseObjectName},
	"NamespacedNameAsObjectName":             {upcache.NamespacedNameAsObjectName, cache.NamespacedNameAsObjectName},
	"ErrFIFOClosed":                          {upcache.ErrFIFOClosed, cache.ErrFIFOClosed},
	"ErrZeroLengthDeltasObject":              {upcache.ErrZeroLengthDeltasObject, cache.ErrZeroLengthDeltasObject},
	"ExplicitKey":                            {upcache.ExplicitKey(""), cache.ExplicitKey("")},
	"DeletedFinalStateUnknown":               {upcache.DeletedFinalStateUnknown{}, cache.DeletedFinalStateUnknown{}},
	"Delta":                                  {upcache.Delta{}, cache.Delta{}},
	"Deltas":                                 {upcache.Deltas{}, cache.Deltas{}},
	"Transaction":                            {upcache.Transaction{}, cache.Transaction{}},
	"TTLPolicy":                              {upcache.TTLPolicy{}, cache.TTLPolicy{}},
	"FakeExpirationPolicy":                   {upcache.FakeExpirationPolicy{}, cache.FakeExpirationPolicy{}},
	"FakeCustomStore":                        {upcache.FakeCustomStore{}, cache.FakeCustomStore{}},
	"ResourceEventHandlerFuncs":              {upcache.ResourceEventHandlerFuncs{}, cache.ResourceEventHandlerFuncs{}},
	"ResourceEventHandlerDetailedFuncs":      {upcache.ResourceEventHandlerDetailedFuncs{}, cache.ResourceEventHandlerDetailedFuncs{}},
	"FilteringResourceEventHandler":          {upcache.FilteringResourceEventHandler{}, cache.FilteringResourceEventHandler{}},
	"NewFakeControllerSource":                {upframework.NewFakeControllerSource, framework.NewFakeControllerSource},
	"NewFakePVControllerSource":              {upframework.NewFakePVControllerSource, framework.NewFakePVControllerSource},
	"NewFakePVCControllerSource":             {upframework.NewFakePVCControllerSource, framework.NewFakePVCControllerSource},
	"New":                                    {uppager.New, pager.New},
	"SimplePageFunc":                         {uppager.SimplePageFunc, pager.SimplePageFunc},
	"NewCacheMutationDetector":               {upcache.NewCacheMutationDetector, cache.NewCacheMutationDetector},
	"Lazy":                                   {(*upsynctrack.Lazy[int])(nil), (*synctrack.Lazy[int])(nil)},
}

// unsteady wraps indexers with unsteadyLookup.
func unsteady(indexer twin) twin {
	return twin{upstreamUnsteady{indexer[0].(upcache.Indexer)}, ourUnsteady{indexer[1].(cache.Indexer)}}
}

type (
	upstreamUnsteady struct{ upcache.Indexer }
	ourUnsteady      struct{ cache.Indexer }
)

func (i upstreamUnsteady) GetByKey(key string) (any, bool, error) {
	return unsteadyLookup(i.Indexer, key)
}
func (i ourUnsteady) GetByKey(key string) (any, bool, error) { return unsteadyLookup(i.Indexer, key) }
