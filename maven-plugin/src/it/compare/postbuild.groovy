assert new File(basedir, 'lenient.md').text.contains('Passed at a threshold of 50%')
assert new File(basedir, 'target/lockstep-report.md').getText('UTF-8') =~ /gr\u00f6\u00dfe.*\*\*slower/
