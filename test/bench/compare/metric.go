package main

import (
	"math"
	"strconv"
	"strings"
)

// kind is what a metric measures.
type kind int

const (
	number kind = iota
	size
	duration
	rate
)

func kindOf(metric string) kind {
	metric = strings.TrimSuffix(metric, "/op")
	switch {
	case metric == "ns" || strings.HasSuffix(metric, "-ns"):
		return duration
	case strings.HasSuffix(metric, "/s"):
		return rate
	case strings.HasSuffix(metric, "-B"):
		return size
	}
	return number
}

// timed reports whether figures of this kind depend on the machine and its load.
func (k kind) timed() bool { return k == duration || k == rate }

// gain returns how many times better ours is than upstream.
func (k kind) gain(upstream, ours float64) float64 {
	switch {
	case upstream == ours:
		return 1
	case k == rate:
		return ours / upstream
	}
	return upstream / ours
}

var unitNames = map[kind][]string{
	number:   {""},
	size:     {" B", " KB", " MB", " GB"},
	duration: {" ns", " µs", " ms", " s"},
	rate:     {"/s", "k/s", "M/s"},
}

func (k kind) format(value float64) string {
	units := unitNames[k]
	for len(units) > 1 && value >= 999.5 {
		value, units = value/1000, units[1:]
	}
	return digits(value) + units[0]
}

// digits rounds to three significant digits, and to two decimals at most.
func digits(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(math.Round(rounded*100)/100, 'f', -1, 64)
}

func formatGain(gain float64) string {
	if math.IsInf(gain, 0) {
		return "–"
	}
	return digits(gain) + "×"
}
