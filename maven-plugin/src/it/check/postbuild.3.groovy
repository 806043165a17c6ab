assert new File(basedir, 'build.log').text.contains('the build of HEAD failed')
assert new File(basedir, 'bench/target').list().length == 0
