def source = new File(basedir, 'library/src/main/java/shop/Checksum.java')
source.text = source.text.replace('1_000', '20_000')
true
