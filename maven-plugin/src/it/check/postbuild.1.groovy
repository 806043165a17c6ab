assert new File(basedir, 'target/lockstep-report.md').text =~ /(?s)ChecksumBenchmark.*Passed/
