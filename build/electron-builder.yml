appId: app.tidemark.desktop
productName: Tidemark
copyright: Copyright © Tidemark contributors
directories:
  app: dist
  output: release
  buildResources: build
# Every library is already inside the bundles.
files:
  - package.json
  - node/**
  - renderer/**
  - "!**/.stamp"
  - "!**/node_modules/**"
npmRebuild: false
electronLanguages: [en-US, en]
electronFuses:
  enableNodeCliInspectArguments: false
  enableNodeOptionsEnvironmentVariable: false
  grantFileProtocolExtraPrivileges: false
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  runAsNode: false
  # Flipping a fuse breaks the signature that an unsigned build needs to start on Apple silicon.
  resetAdHocDarwinSignature: true
mac:
  target: dmg
  category: public.app-category.developer-tools
win:
  target: nsis
nsis:
  oneClick: false
  allowToChangeInstallationDirectory: true
linux:
  target: [AppImage, deb]
  # `tidemark` is the command line's name.
  executableName: tidemark-desktop
  category: Development
  maintainer: Tidemark contributors
