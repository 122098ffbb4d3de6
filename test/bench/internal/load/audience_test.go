package load

import (
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAudienceChecksDelivery(t *testing.T) {
	for name, test := range map[string]struct {
		callbacks    []int
		wait, verify string
	}{
		"exact":           {callbacks: []int{3, 3}},
		"one lost":        {[]int{3, 2}, "1 of 2 handlers", "handler 1 got 2 callbacks, want 3"},
		"one repeated":    {[]int{4, 3}, "", "handler 0 got 4 callbacks, want 3"},
		"one misdirected": {[]int{2, 4}, "1 of 2 handlers", "handler 0 got 2 callbacks, want 3"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				audience := NewAudience(len(test.callbacks))
				audience.Expect(3)
				for i, n := range test.callbacks {
					for range n {
						audience.Handlers[i].OnUpdate(nil, nil)
					}
				}
				_, err := audience.Wait()
				wantError(t, err, test.wait)
				wantError(t, audience.Verify(), test.verify)
			})
		})
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}
