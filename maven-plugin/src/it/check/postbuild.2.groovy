assert new File(basedir, 'bench/target/lockstep-report.md').text =~ /text=a<U\+0009>b.*\*\*slower/
