package cache

import "sync"

// ForgetVersionsWereLogged makes the next informer the first of the process.
func ForgetVersionsWereLogged() { versionsLogged = sync.Once{} }
