package cache

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Tuning holds the settings that can be given to an informer which somebody else
// constructs. With the zero value an informer behaves as client-go's does.
//
// An informer starts from the environment, then applies [SetDefaultTuning], then
// the PagePolicy in its own options, and then each call of [Tune]:
//
//	REINFORM_SHARE_MEMORY      true, or kinds such as Pod,Workflow
//	REINFORM_RESUME_WATCHES    the same
//	REINFORM_SKIP_UNDECODABLE  the same
//	REINFORM_PAGE_SIZE         500, or a list such as Pod=500,Workflow=100
//
// The environment and the default reach shared and unshared informers. They never
// reach a bare [Reflector], or a Controller made by [New].
type Tuning struct {
	// PagePolicy bounds the replies to lists.
	PagePolicy PagePolicy
	// Backoff, if set, gives the waits between failed attempts. The default
	// doubles from 0.8 s to 30 s, with a Jitter of 1.
	Backoff *wait.Backoff
	// ResumeWatches puts off the relist after a fault that says nothing against
	// the watch's resourceVersion, such as a 503 or an unreachable host. The watch
	// is first resumed up to five times, each after a backoff.
	ResumeWatches bool
	// SkipUndecodable makes an object that does not fit its Go type cost only
	// itself. It is left out or keeps its last good state, its delete still
	// arrives, and [StatusOf] and the log name it until it is mended. This needs
	// reinform's decoder, and a ListerWatcher that passes its context on.
	SkipUndecodable bool
	// IndexLabels are label keys to index. [ListAll] and [ListAllByNamespace], and
	// so generated listers, use such an index when the selector has = or in for
	// its key. GetIndexers does not show them.
	IndexLabels []string
	// ShareMemory stores equal parts of objects once, in a copy of what the
	// transform returned. It is a promise that nobody edits a cached object: an edit
	// can then change thousands of others. KUBE_CACHE_MUTATION_DETECTOR=true finds
	// a program that does, in shared informers.
	ShareMemory bool
}

// Tune changes an informer's tuning. change gets what the informer has so far,
// and must not call Tune itself. Tune fails, and changes nothing, if the result is
// wrong or the informer has started.
//
// If a variable names kinds and the informer only learns its kind when it runs,
// change is then called again, so that it has the last word.
func Tune(informer SharedInformer, change func(*Tuning)) error {
	s, err := find(informer)
	if err != nil {
		return err
	}
	if change == nil {
		return errors.New("the function that changes the tuning is nil")
	}
	return s.tuner.change(change, s.beforeStart)
}

// SetPagePolicy is [Tune] for the page policy alone.
func SetPagePolicy(informer SharedInformer, policy PagePolicy) error {
	return Tune(informer, func(tuning *Tuning) { tuning.PagePolicy = policy })
}

// SetDefaultTuning has choose tune every informer that is constructed from now
// on, in place of any earlier default, until restore is called. A nil choose means
// no default.
//
// choose gets the informer's example object, which it must not edit, and the
// tuning that the environment gives. The example of a dynamic or metadata informer
// may have no kind. It runs in the informer's constructor, perhaps on several
// goroutines at once. A wrong Backoff or label key is logged and left out, and a
// wrong PagePolicy is reported as a failed list.
func SetDefaultTuning(choose func(example runtime.Object, tuning *Tuning)) (restore func()) {
	own := &tuningChoice{choose}
	defaultTunings.Lock()
	defer defaultTunings.Unlock()
	defaultTunings.stack = append(defaultTunings.stack, own)
	return func() {
		defaultTunings.Lock()
		defer defaultTunings.Unlock()
		defaultTunings.stack = slices.DeleteFunc(defaultTunings.stack, func(c *tuningChoice) bool { return c == own })
	}
}

type tuningChoice struct{ choose func(runtime.Object, *Tuning) }

// defaultTunings has those that have not been restored, which may happen in any order. The last one holds.
var defaultTunings struct {
	sync.Mutex
	stack []*tuningChoice
}

// defaultTuning may return nil.
func defaultTuning() func(runtime.Object, *Tuning) {
	defaultTunings.Lock()
	defer defaultTunings.Unlock()
	if n := len(defaultTunings.stack); n > 0 {
		return defaultTunings.stack[n-1].choose
	}
	return nil
}

// clone returns a Tuning that shares no memory with t.
func (t Tuning) clone() Tuning {
	if t.Backoff != nil {
		backoff := *t.Backoff
		t.Backoff = &backoff
	}
	t.IndexLabels = slices.Clone(t.IndexLabels)
	return t
}

// dropInvalid takes out a wrong Backoff and wrong label keys, and says what was wrong.
func (t *Tuning) dropInvalid() (err error) {
	// Each of these would end in retries with no wait between them.
	if b := t.Backoff; b != nil && (b.Duration <= 0 || b.Factor != 0 && !(b.Factor >= 1)) {
		t.Backoff = nil
		err = fmt.Errorf("invalid tuning: Backoff has Duration %v and Factor %v, and needs a positive Duration and a Factor of 0 or at least 1", b.Duration, b.Factor)
	}
	t.IndexLabels = slices.DeleteFunc(t.IndexLabels, func(key string) bool {
		faults := validation.IsQualifiedName(key)
		if len(faults) > 0 {
			err = errors.Join(err, fmt.Errorf("invalid tuning: %q in IndexLabels is not a label key: %s", key, strings.Join(faults, "; ")))
		}
		return len(faults) > 0
	})
	return err
}
