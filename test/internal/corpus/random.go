package corpus

import (
	"fmt"
	"math/rand/v2"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// random is the stream of choices for one thing, such as one workload or one pod.
type random struct{ *rand.Rand }

// newRandom returns the same stream for the same seed, purpose and numbers.
func newRandom(seed uint64, purpose string, numbers ...int) random {
	const spread = 0x9e3779b97f4a7c15
	var stream uint64
	for _, c := range []byte(purpose) {
		stream = (stream + uint64(c)) * spread
	}
	for _, n := range numbers {
		stream = (stream ^ stream>>29 + uint64(n)) * spread
	}
	return random{rand.New(rand.NewPCG(seed, stream))}
}

func (r random) percent(p int) bool { return r.IntN(100) < p }

// between includes both ends.
func (r random) between(low, high int) int { return low + r.IntN(high-low+1) }

func pick[T any](r random, choices ...T) T { return choices[r.IntN(len(choices))] }

func (r random) text(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func (r random) hex(length int) string { return r.text("0123456789abcdef", length) }

// suffix looks like what the API server adds to a generateName.
func (r random) suffix(length int) string { return r.text("bcdfghjklmnpqrstvwxz2456789", length) }

func (r random) uid() types.UID {
	return types.UID(r.hex(8) + "-" + r.hex(4) + "-" + r.hex(4) + "-" + r.hex(4) + "-" + r.hex(12))
}

var words = []string{
	"account", "alert", "archive", "audit", "auth", "basket", "batch", "billing", "broker", "cache", "catalog", "checkout",
	"config", "customer", "data", "delivery", "edge", "email", "event", "export", "feature", "fraud", "gateway", "graph",
	"image", "import", "index", "invoice", "ledger", "limit", "media", "metric", "model", "notify", "order", "partner",
	"payment", "policy", "price", "profile", "queue", "rank", "report", "review", "risk", "route", "search", "session",
	"stock", "storage", "stream", "sync", "tax", "token", "trace", "upload", "user", "video", "wallet", "worker",
}

func (r random) word() string { return pick(r, words...) }

func (r random) name() string { return r.word() + "-" + r.word() }

// setting is the value of an environment variable, a flag or a parameter.
func (r random) setting() string {
	switch r.IntN(5) {
	case 0:
		return pick(r, "true", "false", "info", "json", "production")
	case 1:
		return fmt.Sprint(r.IntN(10000))
	case 2:
		return fmt.Sprintf("https://%s.%s.svc.cluster.local:%d", r.name(), r.word(), r.between(8000, 9999))
	case 3:
		return r.hex(24)
	}
	return r.name()
}

func (r random) image(name string) string {
	return fmt.Sprintf("registry.example.com/%s/%s:v%d.%d.%d", r.word(), name, r.IntN(4), r.IntN(40), r.IntN(10))
}

// moment is a whole second within 30 days.
func (r random) moment() metav1.Time {
	return after(metav1.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC), r.IntN(30*24*3600))
}

func after(t metav1.Time, seconds int) metav1.Time {
	return metav1.NewTime(t.Add(time.Duration(seconds) * time.Second))
}

// nodeIP and nodeName identify a cluster's nth node.
func nodeIP(n int) string { return fmt.Sprintf("10.0.%d.%d", n/250, n%250+2) }

func nodeName(n int) string { return fmt.Sprintf("ip-10-0-%d-%d.compute.internal", n/250, n%250+2) }
